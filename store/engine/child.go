package engine

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

const (
	childArgument = "embedded-clickhouse"
	entryPoint    = "chdb_query_cmdline"
)

// Any program that imports this package, a test too, can be its own engine. Taking over in init
// also keeps the engine on the main thread.
func init() {
	if len(os.Args) != 3 || os.Args[1] != childArgument {
		return
	}
	if err := serve(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if errors.Is(err, syscall.ENOSPC) { // the log has no room for it
			os.Exit(int(syscall.ENOSPC))
		}
		os.Exit(1)
	}
	os.Exit(0)
}

// serve runs clickhouse-local in the working directory. It executes start.sql, blocks on reading a
// pipe, and when that ends fails on a file that cannot exist, which shuts it down cleanly.
func serve(library string) error {
	syscall.Umask(0o077)
	if err := os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	var lifeline [2]int
	if err := syscall.Pipe(lifeline[:]); err != nil {
		return err
	}
	// Without a terminal, one failed login would abort the engine.
	master, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	defer master.Close()
	if err := unix.Dup2(int(terminal.Fd()), 0); err != nil {
		return err
	}
	clients := flock.New("clients.lock")
	defer runtime.KeepAlive(clients) // new clients must wait until this process is gone
	go func() {
		waitUntilUnwanted(clients)
		_ = syscall.Close(lifeline[1])
	}()
	return runCommandLine(library, "clickhouse", "--config-file", "config.xml", "--log-level", "warning",
		"--interactive", "--queries-file", "start.sql", fmt.Sprintf("/dev/fd/%d", lifeline[0]), "/dev/null/stop")
}

func waitUntilUnwanted(clients *flock.Flock) {
	stop := make(chan os.Signal, 2)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	go func() {
		_ = clients.Lock()
		stop <- syscall.SIGTERM
	}()
	<-stop
}

func runCommandLine(library string, arguments ...string) error {
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	if err := guardWrites(library, handle); err != nil {
		return err
	}
	var setSignalHandlers func(enabled int32)
	var commandLine func(argc int32, argv **byte) uintptr
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&commandLine, handle, entryPoint)

	argv, err := syscall.SlicePtrFromStrings(arguments)
	if err != nil {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&argv[0])
	for _, argument := range argv[:len(arguments)] {
		pinner.Pin(argument)
	}
	setSignalHandlers(0)
	commandLine(int32(len(arguments)), &argv[0])
	return nil
}
