//go:build linux && (amd64 || arm64)

package engine

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
)

const guarded = true

// Addresses of C functions, shared with the assembly.
var (
	guardedWrite, guardedPwrite, guardedWritev uintptr
	libcWrite, libcPwrite, libcWritev          uintptr
)

// guard is the assembly that takes the place of an imported function, and where that finds the original.
type guard struct{ replacement, original *uintptr }

// guards has the imports through which the engine writes to a file.
var guards = map[string]guard{
	"write":  {&guardedWrite, &libcWrite},
	"pwrite": {&guardedPwrite, &libcPwrite},
	"writev": {&guardedWritev, &libcWritev},
}

// guardWrites makes the engine exit, with the error's number as its status, when a disk refuses a write.
//
// Unlike a ClickHouse server, the library ignores such a failure. It then acknowledges inserts, and replaces good
// parts by merged ones, whose files are cut short, and it leaves empty table definitions with which it never
// starts again. Ending there and then is like being killed, from which everything recovers.
//
// The library's entries for these calls in its table of imports are pointed at guards. Those are assembly, because
// Go cannot be called from the library's threads while the engine runs inside init.
func guardWrites(library string, handle uintptr) error {
	slots, err := importSlots(library, handle)
	if err != nil {
		return err
	}
	for name, slot := range slots {
		if *guards[name].original, err = purego.Dlsym(handle, name); err != nil {
			return err
		}
		*slot = *guards[name].replacement
	}
	return nil
}

// importSlots finds where a loaded library keeps the addresses of the guarded functions that it imports.
func importSlots(library string, handle uintptr) (map[string]*uintptr, error) {
	anchor, err := purego.Dlsym(handle, entryPoint)
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(library)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	slots := map[string]*uintptr{}
	entry := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == entryPoint })
	if imports := file.Section(".rela.plt"); imports != nil && entry >= 0 {
		var relocation elf.Rela64
		for entries := bufio.NewReader(imports.Open()); binary.Read(entries, file.ByteOrder, &relocation) == nil; {
			symbol := int(elf.R_SYM64(relocation.Info)) - 1 // DynamicSymbols leaves out symbol 0
			if symbol < 0 || guards[symbols[symbol].Name] == (guard{}) {
				continue
			}
			distance := int64(relocation.Off) - int64(symbols[entry].Value)
			slots[symbols[symbol].Name] = (*uintptr)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&anchor)), distance))
		}
	}
	if slots["write"] == nil {
		return nil, errors.New(library + " is not the build of ClickHouse that this program needs")
	}
	return slots, nil
}
