#include <stddef.h>

struct link {
  struct link* next;
  struct link* previous;
};
struct node {
  long key;
  struct link link;
};

size_t offset_of_previous(void) { return (size_t)(&((struct node*)0)->link.previous); }

struct node* volatile no_node = NULL;

long key_of_no_node(void) { return no_node->key; }
struct link* next_of_no_node(void) {
  return no_node->link.next;
}
