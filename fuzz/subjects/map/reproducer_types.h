// The source text of the hashers, allocators and elements that a map's reproducer declares.
#pragma once

#include "tablefuzz/subjects/map/instantiation.h"

namespace tablefuzz::detail {

// For the plain form: TestHash, TestEqual and TestAllocator, in a few lines each, for integer keys.
// If `salted`, a functor holds a salt as those of functors.h do.
std::string plain_hash_source(const CppNeeds& needs, bool salted);
std::string plain_equal_source(const CppNeeds& needs, bool salted);
std::string plain_less_source();
std::string plain_allocator_source();

// For the exact form: adds elements.h and functors.h to the syntax, with definitions of the
// functions that those headers only declare.
void add_harness_types(CppSyntax& syntax, const MapInstantiation& map, const CppNeeds& needs);

// The definition of text_of.
extern const std::string_view text_of_source;

}  // namespace tablefuzz::detail
