#!/usr/bin/env bash
# Checks what a successful compilation does not: that nothing was assumed. The Makefile runs it.
# Usage: check.sh BUILD
set -euo pipefail
export LC_ALL=C

build=$(realpath "${1:?usage: check.sh BUILD}")
cd "$(dirname "$0")"
passed=0
failed=0

# check NAME COMMAND...: the command's output is shown only if it fails.
check() {
  local name=$1 output
  shift
  if output=$("$@" 2>&1); then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    printf 'FAILED %s\n%s\n' "$name" "$output"
  fi
}

module_of() {
  local path=${1%.v}
  echo "Casemate.${path//\//.}"
}

# Every statement in Theorems.v and KnownAnswers/, by its full name.
statements=()
for source in Theorems.v KnownAnswers/*.v; do
  while read -r name; do
    statements+=("$(module_of "$source").$name")
  done < <(sed -nE 's/^ *(Theorem|Corollary|Example) +([A-Za-z0-9_]+).*/\2/p' "$source")
done

modules=()
for source in *.v */*.v; do
  modules+=("$(module_of "$source")")
done

# One run of Coq writes each statement's assumptions to a file of that name.
report=$build/assumptions
rm -rf "$report"
mkdir "$report"
{
  printf 'Require %s.\n' "${modules[@]}"
  for name in "${statements[@]}"; do
    echo "Redirect \"$name\" Print Assumptions $name."
  done
} > "$report/Report.v"
(cd "$report" && coqc -q -noglob -Q "$build" Casemate Report.v)

for name in "${statements[@]}"; do
  echo "${name#Casemate.}: $(< "$report/$name.out")"
done > "$report/assumptions.txt"

for name in "${statements[@]}"; do
  check "$name has no assumptions" \
    diff <(echo "Closed under the global context") "$report/$name.out"
done

# So that a statement cannot be dropped, or added, without a reviewed change.
check "assumptions.txt is up to date" diff -u assumptions.txt "$report/assumptions.txt"

# The independent checker goes through every module, and also sees lemmas that no theorem uses.
recheck() {
  local arguments=() module summary
  for module in "${modules[@]}"; do
    arguments+=(-norec "$module")
  done
  summary=$(coqchk -silent -o -bytecode-compiler yes -Q "$build" Casemate "${arguments[@]}" 2>&1) ||
    { echo "$summary"; return 1; }
  # The summary lists axioms and disabled checks. None may be ours.
  ! grep -F Casemate. <<< "$summary"
}
check coqchk recheck

echo "$passed passed, $failed failed"
((failed == 0))
