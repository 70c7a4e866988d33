//go:build linux && (amd64 || arm64)

package engine

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Addresses of C functions, shared with the assembly.
var guardedWriteAddress, libcWriteAddress uintptr //nolint:unused // the assembly reads it

// guardWrites makes the engine exit, with the error's number as its status, when a disk refuses a write.
//
// Unlike a ClickHouse server, the library ignores such a failure. It then acknowledges inserts, and replaces good
// parts by merged ones, whose files are cut short, and it leaves empty table definitions with which it never
// starts again. Ending there and then is like being killed, from which everything recovers.
//
// The library's entry for write(2) in its table of imports is pointed at guardedWrite. That is assembly, because
// Go cannot be called from the library's threads while the engine runs inside init.
func guardWrites(library string, handle uintptr) (err error) {
	if libcWriteAddress, err = purego.Dlsym(handle, "write"); err != nil {
		return err
	}
	anchor, err := purego.Dlsym(handle, entryPoint)
	if err != nil {
		return err
	}
	distance, err := distanceToImport(library, "write")
	if err != nil {
		return err
	}
	slot := unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&anchor)), distance)
	*(*uintptr)(slot) = guardedWriteAddress
	return nil
}

// distanceToImport says how far from its entry point a library keeps the address of an imported function.
func distanceToImport(library, function string) (int64, error) {
	file, err := elf.Open(library)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, err
	}
	find := func(name string) int {
		return slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	}
	anchor, wanted := find(entryPoint), find(function)
	if imports := file.Section(".rela.plt"); imports != nil && anchor >= 0 {
		var entry elf.Rela64
		for entries := imports.Open(); binary.Read(entries, file.ByteOrder, &entry) == nil; {
			if wanted >= 0 && int(elf.R_SYM64(entry.Info)) == wanted+1 { // DynamicSymbols leaves out symbol 0
				return int64(entry.Off) - int64(symbols[anchor].Value), nil
			}
		}
	}
	return 0, errors.New(library + " is not the build of ClickHouse that this program needs")
}
