package input_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/input"
	"footfall/etl/input/inputtest"
)

func save(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readMember(path string, member input.Member) (string, error) {
	file, err := member.Open(path, input.Options{})
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := file.Head(1 << 30)
	return string(text), err
}

func read(t *testing.T, content string) (string, error) {
	return readMember(save(t, content), input.Member{})
}

func mustRead(t *testing.T, content string) string {
	t.Helper()
	text, err := read(t, content)
	require.NoError(t, err)
	return text
}

func randomJSON(random *rand.Rand, depth int) any {
	switch kind := random.IntN(5); {
	case depth == 0 || kind == 0 && depth < 4:
		object := map[string]any{}
		for range random.IntN(4) {
			object[fmt.Sprint(randomJSON(random, 4))] = randomJSON(random, depth+1)
		}
		return object
	case kind == 1 && depth < 4:
		return []any{randomJSON(random, depth+1), randomJSON(random, depth+1)}[:random.IntN(3)]
	}
	return []any{nil, -1.5, true, "a b", `\`, `"],{`, "é\n"}[random.IntN(7)]
}

func TestAnArrayReadsAsItsElementsLines(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var elements []any
	var lines strings.Builder
	for i := range 9000 {
		element := randomJSON(random, i%50/49) // now and then it is no object
		elements = append(elements, element)
		require.NoError(t, json.NewEncoder(&lines).Encode(element))
	}
	compact, _ := json.Marshal(elements)
	indented, _ := json.MarshalIndent(elements, "", "\t")
	for _, content := range []string{
		string(compact), "\ufeff" + strings.ReplaceAll(string(indented), "\n", "\r\n"), inputtest.Gzip(string(indented)),
	} {
		assert.Equal(t, lines.String(), mustRead(t, content))
	}
	assert.Equal(t, "{\"a\":[1 2]}\n{\"b\":{}}\n", mustRead(t, "{\n  \"a\": [1 2]\n}\n{\n  \"b\": {}\n}\n"))
	assert.Equal(t, "{}\n{}\n", mustRead(t, "[{}]\n[{}]\n"))
	assert.Empty(t, mustRead(t, "[ ]\n"))
	assert.Equal(t, "[01/Mar] x\n", mustRead(t, "[01/Mar] x\n"))

	file, err := input.Open(save(t, "\ufeff"+string(indented)), input.Options{})
	require.NoError(t, err)
	defer file.Close()
	reader, err := file.From(70_000)
	require.NoError(t, err)
	rest, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, lines.String()[70_000:], string(rest))
}

func TestAZipHoldsFilesOfEveryKind(t *testing.T) {
	t.Parallel()
	const line = "{\"A\":1}\n"
	table := inputtest.Parquet(t, []struct{ A int }{{1}})
	path := save(t, inputtest.Zip(t, map[string]string{
		"1/a.json.gz": inputtest.Gzip(line), `1\b.json`: `[{"A": 1}]`, "../c.parquet": table,
		"d.parquet.gz": inputtest.Gzip(table), "__MACOSX/1/._a.json.gz": "x", "1/.DS_Store": "x", "1/": "",
		"README.txt": "x", "_SUCCESS": "",
	}))
	var names []string
	for _, member := range input.Members(path) {
		text, err := readMember(path, member)
		require.NoError(t, err)
		assert.Equal(t, line, text, member.Name)
		names = append(names, member.Name)
	}
	assert.Equal(t, []string{"1/a.json.gz", "1/b.json", "c.parquet", "d.parquet.gz"}, names)
	assert.Equal(t, line, mustRead(t, inputtest.Zip(t, map[string]string{"a": line, ".DS_Store": "x"})))
}

// rawZip makes a zip whose directory says what the header does, whatever the content is.
func rawZip(t *testing.T, header zip.FileHeader) string {
	const content = "user"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	header.Name, header.CompressedSize64 = "a", uint64(len(content))
	member, err := archive.CreateRaw(&header)
	require.NoError(t, err)
	_, err = io.WriteString(member, content)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return packed.String()
}

func TestDamagedAndOversizedFilesAreRefused(t *testing.T) {
	t.Parallel()
	one := inputtest.Zip(t, map[string]string{"a": "user\nann\n"})
	table := inputtest.Parquet(t, []struct{ A int }{{1}})
	for _, file := range []struct{ content, cause string }{
		{one[:len(one)-30], "damaged or cut off"},
		{table[:len(table)-5], "damaged or cut off"},
		{`[{"a":1},{"a":2}`, "cut off: the JSON ends before its last bracket"},
		{`[{"a":1},{"a":[2]`, "cut off: the JSON ends before its last bracket"},
		{inputtest.Gzip(`[{"a":1},`), "cut off: the JSON ends before its last bracket"},
		{"[{\"a\":\"1},\n{\"a\":2}]", "lacks its closing quote"},
		{rawZip(t, zip.FileHeader{UncompressedSize64: 5 << 30}), "unpacks to over 1 GiB"},
		{rawZip(t, zip.FileHeader{UncompressedSize64: 2}), "damaged or cut off"},
		{rawZip(t, zip.FileHeader{UncompressedSize64: 4, CRC32: 1}), "damaged or cut off"},
		{rawZip(t, zip.FileHeader{UncompressedSize64: 4, Flags: 1}), "password"},
		{rawZip(t, zip.FileHeader{UncompressedSize64: 4, Method: 9}), "method 9"},
		{inputtest.Zip(t, map[string]string{"a.zip": one}), "inside another packed file"},
		{inputtest.Zip(t, map[string]string{"a": "x", "b": "y"}), "holds 2 files"},
		{inputtest.Zip(t, nil), "holds no files"},
	} {
		_, err := read(t, file.content)
		assert.ErrorContains(t, err, file.cause)
	}
}

func TestTheFilesOfAZipShareWhatItMayUnpackTo(t *testing.T) {
	t.Parallel()
	packed := strings.Repeat(inputtest.Gzip(strings.Repeat("a", 1<<20)), 50)
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	path := save(t, inputtest.Zip(t, map[string]string{"a.gz": packed, "b": string(noise)}))
	_, err := readMember(path, input.Members(path)[0])
	assert.ErrorContains(t, err, "over 1000 times its size")
}
