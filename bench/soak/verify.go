//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footfall/bench/drive"
	"footfall/report"
	"footfall/report/reports"
)

func reportPath(project, question string) string {
	return "/api/v1/projects/" + project + "/reports/" + question
}

// needed holds the parameters without which a report has nothing to say.
var needed = map[string]string{
	"funnel":      "step=page_view&step=add_to_cart&step=purchase",
	"drop-off":    "step=page_view&step=add_to_cart",
	"attribution": "event=purchase",
	"drivers":     "early=1h&later=1d",
	"timeline":    "user=visitor-0",
	"why":         "days=7",
	"experiment":  "exposure=page_view&variant=os&event=purchase",
}

// figures finds an answer that says something. The reports why and drivers may have only totals.
var figures = regexp.MustCompile(`"rows":\[\{|"users_now":[1-9]|"summary":\{"users":[1-9]`)

// questions asks a report plainly, with each of its choices, and with breakdowns and a filter.
func questions(r *report.Report) (all []string) {
	variations := []string{"", "by=os", "by=user.plan", "by=province", "filter=version:eq:2.1"}
	for _, param := range r.Params {
		for _, choice := range param.Choices {
			if choice != param.Default && choice != "month" {
				variations = append(variations, param.Name+"="+choice)
			}
		}
	}
	for _, variation := range variations {
		question := r.Name + "?limit=250000&" + needed[r.Name] + "&" + variation
		all = append(all, reportPath(eventsProject, question))
		if r.Group == report.Commerce || r.Name == "rows" {
			all = append(all, reportPath(shopProject, question))
		}
	}
	return all
}

func (s *soak) verify(ctx context.Context, data string) error {
	// The follower acknowledges nothing, so its file is loaded once more.
	if _, err := s.Run(ctx, "load", s.followed()); err != nil {
		return err
	}
	expected, err := s.answersInPeace(ctx, data)
	if err != nil {
		return fmt.Errorf("the clean installation: %w", err)
	}
	fmt.Printf("Comparing %d answers of %d reports, after %d SDK requests and %d pings\n", len(expected), len(reports.All()), len(s.batches), len(s.pings))
	if err := drive.Await(ctx, patience, s.CheckDrained); err != nil {
		return err
	}
	// The server's own jobs have to catch up, so an answer may be late but not wrong.
	return errors.Join(s.checkPings(ctx), s.checkEngine(ctx), drive.Await(ctx, patience, func() error { return s.compare(ctx, expected) }))
}

// answersInPeace gives the same input to a new installation, once, and asks it every question that it takes.
func (s *soak) answersInPeace(ctx context.Context, data string) (map[string][]byte, error) {
	clean, err := install(ctx, data)
	if err != nil {
		return nil, err
	}
	defer clean.Stop()
	if err := s.giveInput(ctx, clean); err != nil {
		return nil, err
	}
	answers := map[string][]byte{}
	for _, r := range reports.All() {
		telling := false
		for _, question := range questions(r) {
			answer, _, err := clean.Get(ctx, question)
			if refusal, ok := errors.AsType[*drive.StatusError](err); ok && refusal.Status == http.StatusBadRequest {
				continue
			} else if err != nil {
				return nil, err
			}
			answers[question], telling = answer, telling || figures.Match(answer)
		}
		if !telling {
			err = errors.Join(err, fmt.Errorf("no question to %s gives rows: add to needed", r.Name))
		}
	}
	return answers, err
}

func (s *soak) giveInput(ctx context.Context, clean *site) error {
	if err := clean.Serve(ctx); err != nil {
		return err
	}
	for some := range slices.Chunk(s.batches, 100) {
		if err := clean.track(ctx, strings.Join(some, ",")); err != nil {
			return err
		}
	}
	if err := drive.Await(ctx, patience, clean.CheckDrained); err != nil {
		return err
	}
	if _, err := clean.Run(ctx, s.shopArgs()...); err != nil {
		return err
	}
	_, err := clean.Run(ctx, "load", filepath.Join(s.input, "logs"))
	return err
}

func (s *soak) compare(ctx context.Context, expected map[string][]byte) error {
	var differences []error
	for _, question := range slices.Sorted(maps.Keys(expected)) {
		got, _, err := s.Get(ctx, question)
		if want := expected[question]; err == nil && !bytes.Equal(got, want) {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			from := max(0, same-80)
			err = fmt.Errorf("%s\n  is        …%.200s\n  should be …%.200s", question, got[from:], want[from:])
		}
		if err != nil {
			differences = append(differences, err)
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return fmt.Errorf("%d answers differ, such as:\n%w", len(differences), errors.Join(differences[:min(10, len(differences))]...))
}

// checkPings allows a ping without an answer to be stored or not.
func (s *soak) checkPings(ctx context.Context) error {
	var stored struct{ Rows []struct{ Item string } }
	answer, _, err := s.Get(ctx, reportPath(pingsProject, "rows?limit=250000"))
	if err == nil {
		err = json.Unmarshal(answer, &stored)
	}
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, row := range stored.Rows {
		counts[row.Item]++
	}
	for number, acknowledged := range s.pings {
		if count := counts[strconv.Itoa(number)]; count > 1 || acknowledged && count == 0 {
			return fmt.Errorf("ping %d (acknowledged: %t) is stored %d times", number, acknowledged, count)
		}
	}
	return nil
}

// checkEngine finds damage that no report shows yet.
func (s *soak) checkEngine(ctx context.Context) error {
	return drive.Await(ctx, patience, func() error {
		found, err := s.Run(ctx, "sql", "--output", "csv", `
			SELECT concat('fault: broken part ', table, ' ', name) AS faults FROM system.detached_parts
			UNION ALL SELECT concat('fault: stuck in ', table, ': ', command, ': ', latest_fail_reason) FROM system.mutations WHERE NOT is_done`)
		if strings.Contains(found.Output, "fault: ") {
			return errors.New(found.Output)
		}
		return err
	})
}
