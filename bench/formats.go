package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"footfall/bench/traffic"
)

// formatFiles each have a line with placeholders, after a header if the format has one.
//
//go:embed formats
var formatFiles embed.FS

var placeholder = regexp.MustCompile(`\$\{\w+\}`)

// formats loads the same traffic in each format, and compares the time for a byte with that of JSON lines. Orders
// are compared with orders, since their facts are built from any format.
func (b *bench) formats(ctx context.Context) error {
	heading("Cost of a byte in each format, for %d lines", b.events)
	fmt.Println(targetsHeader[1:])
	files, _ := formatFiles.ReadDir("formats") // it is embedded
	nanoseconds := map[string]float64{}
	for _, file := range files {
		var err error
		if nanoseconds[file.Name()], err = b.timePerByte(ctx, file.Name()); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	for _, file := range files {
		name, reference := file.Name(), "jsonl.txt"
		if strings.HasPrefix(name, "orders-") {
			reference = "orders-jsonl.txt"
		}
		printAtMost(fmt.Sprintf("%s, %.1f ns", strings.TrimSuffix(name, ".txt"), nanoseconds[name]),
			nanoseconds[name]/nanoseconds[reference], 3, "x")
	}
	return nil
}

func (b *bench) timePerByte(ctx context.Context, name string) (nanoseconds float64, err error) {
	f, _, err := b.install(ctx, "formats")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(f.Data)
	defer f.Stop()
	path := filepath.Join(f.Data, name)
	template, _ := formatFiles.ReadFile("formats/" + name)
	err = errors.Join(f.Serve(ctx), writeFile(path, func(w io.Writer) error { return b.fillIn(w, string(template)) }))
	if err != nil {
		return 0, err
	}
	done, err := f.Run(ctx, "load", path)
	if err != nil {
		return 0, err
	}
	if !regexp.MustCompile(`Lines skipped +0\s+Lines rejected +0`).MatchString(done.Output) {
		return 0, errors.New(done.Output)
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return float64(done.Elapsed) / float64(info.Size()), nil
}

// fillIn writes visits of sessionMean lines each, over 30 days.
func (b *bench) fillIn(w io.Writer, template string) error {
	out, start := bufio.NewWriter(w), strings.LastIndexByte(strings.TrimSuffix(template, "\n"), '\n')+1
	texts, names := placeholder.Split(template[start:], -1), placeholder.FindAllString(template[start:], -1)
	_, _ = out.WriteString(template[:start]) // Flush reports errors
	for line := range b.events {
		for i, name := range names {
			_, _ = fmt.Fprint(out, texts[i], b.valueOf(name[2:len(name)-1], line))
		}
		_, _ = out.WriteString(texts[len(names)])
	}
	return out.Flush()
}

func (b *bench) valueOf(name string, line int) string {
	timeOf := func(line int) time.Time {
		return (lastDay - 29).Time().Add(30 * 24 * time.Hour / time.Duration(b.events) * time.Duration(line))
	}
	random, visit, at := traffic.Mix(uint64(line)), uint64(line/sessionMean), timeOf(line)
	user := traffic.Mix(traffic.Mix(visit) >> 20 % uint64(b.users))
	began := timeOf(line - line%sessionMean)
	switch name {
	case "id":
		return fmt.Sprintf("%016x%016x", random, traffic.Mix(random))
	case "user":
		return fmt.Sprintf("u-%016x", user)
	case "session":
		return fmt.Sprintf("s-%016x", traffic.Mix(visit))
	case "visit":
		return fmt.Sprint(began.UnixMilli())
	case "start":
		return began.Format(time.DateTime)
	case "ms":
		return fmt.Sprint(at.UnixMilli())
	case "seconds":
		return fmt.Sprintf("%.3f", float64(at.UnixMilli())/1000)
	case "page":
		return fmt.Sprint("/catalog/page-", random>>32%pages)
	case "sku":
		return fmt.Sprint("A", random>>32%pages)
	case "city":
		return fmt.Sprint("city-", user>>32%cities)
	case "plan":
		return []string{"free", "team"}[user>>63]
	case "ip":
		return fmt.Sprintf("198.%d.%d.%d", 18+user>>63, user>>55&255, user>>47&255)
	case "agent":
		return fmt.Sprintf(agentPatterns[user>>40%4], 110+user>>32%20, user>>20%25)
	}
	return at.Format(map[string]string{
		"time": time.DateTime, "iso": "2006-01-02T15:04:05.000Z", "clf": "02/Jan/2006:15:04:05 -0700",
	}[name])
}
