#!/bin/sh
# Runs a compile command. Where a member of a map is declared but does not compile, the errors name
# it, and this tries again without it, as the tablefuzz command does.
errors=$(LC_ALL=C "$@" -ftemplate-backtrace-limit=0 2>&1) && {
  [ -z "$errors" ] || printf '%s\n' "$errors" >&2
  exit 0
}

# The words after $1 in the latest errors that are not yet among $2.
new_words() {
  printf '%s\n' "$latest" | grep -oE "$1" | sed 's/.*:://' | sort -u | while read -r word; do
    case " $2 " in *" $word "*) ;; *) printf ' %s' "$word" ;; esac
  done
}

latest=$errors members='' kinds='' without=''
while :; do
  # A member is left out for every kind of elements, so the rarer kinds go first.
  more_kinds=$(new_words 'Elements::(strings|large|throwing_move|copy_only)' "$kinds")
  more_members=''
  [ -n "$more_kinds" ] || more_members=$(new_words 'detail::member::\w+' "find $members")
  [ -n "$more_kinds$more_members" ] || break
  members=$members$more_members kinds=$kinds$more_kinds
  for kind in $more_kinds; do without="$without -DTABLEFUZZ_WITHOUT_$kind"; done
  # shellcheck disable=SC2086  # each is an argument
  if latest=$(LC_ALL=C "$@" -ftemplate-backtrace-limit=0 $without \
    "-DTABLEFUZZ_OMIT=\"${members# }\"" 2>&1); then
    echo "tablefuzz: not tested, since they do not compile:$members${kinds:+ elements$kinds}" >&2
    printf '%s\n' "$errors" | grep -m 1 'error: ' | sed 's/error: //' | cut -c 1-300 >&2
    exit 0
  fi
done
printf '%s\n' "$errors" >&2
exit 1
