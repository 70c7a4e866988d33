package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolP("yes", "y", false, "do not ask for confirmation")
}

// confirm says what is about to be lost, and asks for a word unless --yes was given.
func confirm(cmd *cobra.Command, warning, word string) error {
	if yes, _ := cmd.Flags().GetBool("yes"); yes {
		return nil
	}
	fmt.Fprintln(os.Stderr, warning, "It cannot be undone.")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed: add --yes to go ahead")
	}
	fmt.Fprintf(os.Stderr, "Type %s to go ahead: ", word)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case answer := <-typed:
		if answer != word {
			return errors.New("nothing was changed")
		}
		return nil
	}
}
