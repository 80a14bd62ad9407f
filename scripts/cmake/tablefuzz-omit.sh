#!/bin/sh
# Runs a compile command. Where a member of a map is declared but does not compile, the errors name
# it, and this tries again without it, as the tablefuzz command does. The errors are compiled into
# the program, which reports such members each time that it runs.
export LC_ALL=C
errors=$("$@" -ftemplate-backtrace-limit=0 2>&1) && {
  [ -z "$errors" ] || printf '%s\n' "$errors" >&2
  exit 0
}

previous='' record='' declared=''
for word; do
  [ "$previous" != -o ] || record=$word.errors.h
  case $word in -DTABLEFUZZ_OMIT=* | TABLEFUZZ_OMIT=*) declared="$(printf %s "${word#*=}" | tr -d '"') " ;; esac
  previous=$word
done

escape=$(printf '\033')
without_colours() { printf '%s\n' "$1" | sed "s/$escape\[[0-9;]*[mK]//g"; }

# Of each error in the latest output, the call that it leads back to and the kind of elements, as
# "KIND CALL". A class has the kind "own". A backtrace names the call before the kind.
causes() {
  printf '%s\n' "$latest" |
    grep -oE 'error: |In instantiation of|detail::member::\w+|OwnTypes<|Types<tablefuzz::Elements::\w+' |
    sed 's/OwnTypes</Types::own/; s/^Types.*::/kind /; s/^detail.*::/call /' |
    awk '$1 == "call" { if (call == "") call = $2; next }
         $1 == "kind" { if (!done) print $2, call; done = 1; next }
         { call = ""; done = 0 }'
}

# Field $2 of the causes whose kind matches $1, unless it is among the words $3.
new_words() {
  causes | awk -v kind="^($1)\$" -v field="$2" '$1 ~ kind && $field != "" { print $field }' |
    sort -u | while read -r word; do
    case " $3 " in *" $word "*) ;; *) printf ' %s' "$word" ;; esac
  done
}

write_record() {
  {
    echo '#pragma GCC system_header'
    echo '#define TABLEFUZZ_DETAIL_ERRORS tablefuzz_detail_errors'
    echo 'static constexpr char tablefuzz_detail_errors[] = ""'
    printf '%s\n' "$all_errors" | grep -aE 'error: |warning: |note: |  required |In instantiation of' |
      sed 's/[^ -~]/_/g; s/[\\"?]/\\&/g; s/.*/"&\\n"/'
    echo ';'
  } >"$record"
  # The build would take a file that is newer than its own start for a change.
  touch -t 200001010000 "$record"
}

latest=$(without_colours "$errors") all_errors='' members='' kinds='' without=''
while [ -n "$record" ]; do
  # A member is left out for every kind of elements. So if it fails only with a rarer kind, that
  # kind goes instead.
  more_kinds=''
  more_members=$(new_words 'plain|owning|own' 2 "find $members")
  [ -n "$more_members" ] || more_kinds=$(new_words 'strings|large|throwing_move' 1 "$kinds")
  [ -n "$more_kinds$more_members" ] || more_members=$(new_words '.*' 2 "find $members")
  [ -n "$more_kinds$more_members" ] || break
  members=$members$more_members kinds=$kinds$more_kinds
  for kind in $more_kinds; do without="$without -DTABLEFUZZ_WITHOUT_$kind"; done
  all_errors=$(printf '%s\n' "$all_errors" "$latest")
  write_record
  # shellcheck disable=SC2086  # each is an argument
  if latest=$("$@" -ftemplate-backtrace-limit=0 -fdiagnostics-color=never $without -include "$record" \
    -UTABLEFUZZ_OMIT "-DTABLEFUZZ_OMIT=\"$declared${members# }\"" 2>&1); then
    echo "tablefuzz: not tested, since they do not compile:$members${kinds:+ elements$kinds}" >&2
    printf '%s\n' "$all_errors" | grep -m 1 'error: ' | sed 's/error: //' | cut -c 1-300 >&2
    exit 0
  fi
done
printf '%s\n' "$errors" >&2
exit 1
