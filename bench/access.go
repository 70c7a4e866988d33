package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"footfall/bench/drive"
	"footfall/bench/traffic"
)

// access compares the loading of a web server's log with GoAccess reading it.
func (b *bench) access(ctx context.Context) error {
	lines := b.events / 10
	f, _, err := b.install(ctx, "access")
	if err != nil {
		return err
	}
	defer os.RemoveAll(f.Data)
	defer f.Stop()
	path := filepath.Join(f.Data, "access.log")
	if err := writeFile(path, func(w io.Writer) error { return writeAccessLog(w, lines, b.seed) }); err != nil {
		return err
	}
	heading("Access log of %s lines", humanize.Comma(int64(lines)))
	ours, err := f.Run(ctx, "load", path)
	if err != nil {
		return err
	}
	fmt.Printf("Footfall loads %s lines a second.\n", humanize.Comma(int64(float64(lines)/ours.Elapsed.Seconds())))
	if _, err := exec.LookPath("goaccess"); err != nil {
		fmt.Println("GoAccess is not installed, so there is no comparison.")
		return nil
	}
	theirs, err := drive.Timed(exec.CommandContext(ctx, "goaccess", path, "--log-format=COMBINED", "--no-progress", "-o", filepath.Join(f.Data, "goaccess.json")))
	if err == nil {
		fmt.Printf("GoAccess reads %s, so the speed-up is %.1fx.\n",
			humanize.Comma(int64(float64(lines)/theirs.Elapsed.Seconds())), theirs.Elapsed.Seconds()/ours.Elapsed.Seconds())
	}
	return err
}

var agentPatterns = []string{
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.%d.0 Safari/537.36",
	"Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.%d.0 Mobile Safari/537.36",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) CriOS/%d.0.%d.0 Mobile/15E148 Safari/604.1",
	"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/%d.%d",
}

// writeAccessLog writes visits with 2,000 distinct user agents, in which half the requests are for pages.
func writeAccessLog(w io.Writer, lines int, seed uint64) error {
	out := bufio.NewWriter(w)
	random := rand.New(rand.NewPCG(seed, 4))
	page := rand.NewZipf(random, 1.4, 2, pages-1)
	var visitor uint64
	for line := range lines {
		if line%16 == 0 {
			visitor = traffic.Mix(random.Uint64N(uint64(lines/50 + 1)))
		}
		at := (lastDay - 29).Time().Add(30 * 24 * time.Hour / time.Duration(lines) * time.Duration(line))
		path := fmt.Sprintf([]string{"/catalog/page-%d", "/static/picture-%d.png"}[line%2], page.Uint64())
		fmt.Fprintf(out, "198.%d.%d.%d - - [%s] \"GET %s HTTP/1.1\" 200 %d \"https://shop.example/\" \"%s\"\n",
			18+visitor>>63, visitor>>55&255, visitor>>47&255, at.Format("02/Jan/2006:15:04:05 -0700"), path, 200+random.IntN(50_000),
			fmt.Sprintf(agentPatterns[visitor>>40%4], 110+visitor>>32%20, visitor>>20%25))
	}
	return out.Flush()
}
