// Package doctor examines an installation. For whatever is wrong, it says how to mend it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"footfall/config"
)

// Visit is one examination.
type Visit struct {
	Settings config.Config
	// Repair undoes interrupted writes instead of reporting them.
	Repair bool
	Out    io.Writer

	faults int
}

// Run prints a line for each check, and fails if any found a fault. It takes the error from reading the settings.
func (v *Visit) Run(ctx context.Context, misread error) error {
	if v.check("configuration", misread, "read", "Correct it; configs/footfall.example.toml shows every setting.") {
		usable := v.checkDataFolder()
		if v.checkEngine() && usable {
			v.checkDatabase(ctx)
		}
		v.checkAddresses(ctx)
		v.checkInputs(ctx)
	}
	if v.faults > 0 {
		return fmt.Errorf("found %s", english.Plural(v.faults, "fault", ""))
	}
	return nil
}

// check reports either that all is well, or the error with its remedy.
func (v *Visit) check(subject string, err error, fine, remedy string) bool {
	if err != nil {
		v.fault(subject, err.Error(), remedy)
	} else {
		v.ok(subject, fine)
	}
	return err == nil
}

func (v *Visit) ok(subject, finding string) { v.print("ok", subject, finding) }

func (v *Visit) warn(subject, finding, remedy string) {
	v.print("warning", subject, finding+"\n"+remedy)
}

func (v *Visit) fault(subject, finding, remedy string) {
	v.faults++
	v.print("FAULT", subject, finding+"\n"+remedy)
}

func (v *Visit) print(verdict, subject, text string) {
	fmt.Fprintf(v.Out, "%-8s %-14s %s\n", verdict, subject,
		strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 24)))
}
