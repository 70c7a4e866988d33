#!/usr/bin/env bash
# Prints the licences of everything that a release holds. Run it from the repository's root, after make build.
set -euo pipefail

heading() { printf '\n\n======== %s ========\n\n' "$1"; }

# show NAME FOLDER prints a folder's licence files, including those of code that it has taken in.
show() {
  local files file
  files=$(find "$2/" \( -name testdata -o -name node_modules \) -prune -o -type f ! -name '*.go' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print | sort)
  if [ -z "$files" ]; then
    echo "$1 has no licence file in $2" >&2
    exit 1
  fi
  while read -r file; do
    heading "$1: ${file#"$2"/}"
    cat "$file"
  done <<<"$files"
}

echo "Footfall includes the following software."

# Linux distributions that move Go's own licence elsewhere still ship the same text with golang.org/x.
heading "Go $(go env GOVERSION)"
cat "$(go list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE"

go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/footfall | sort -u |
  while read -r module folder; do show "$module" "$folder"; done

for package in echarts zrender echarts/node_modules/tslib world-atlas; do
  show "${package##*/}" "node_modules/$package"
done

heading "libchdb.so: chDB (https://github.com/chdb-io/chdb) and ClickHouse (https://github.com/ClickHouse/ClickHouse)"
sed '/END OF TERMS AND CONDITIONS/q' node_modules/echarts/LICENSE # the Apache License 2.0

# The engine knows the licences of its own parts. env -i keeps the builder's installation out of this.
# The folder is cleared before rather than after, when the engine may still be stopping.
data=$PWD/bin/licenses-data
rm -rf "$data"
env -i bin/footfall --data "$data" project create default >/dev/null 2>&1
env -i bin/footfall --data "$data" sql --output json "
  SELECT arrayStringConcat(arraySort(groupUniqArray(library_name)), ', ') AS names, license_text AS text
  FROM system.licenses GROUP BY text ORDER BY names, text" |
  node -e 'for (const row of JSON.parse(fs.readFileSync(0)).rows) console.log(`\n\n======== libchdb.so: ${row.names} ========\n\n${row.text}`)'
