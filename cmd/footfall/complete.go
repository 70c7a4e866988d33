package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"footfall/report"
	"footfall/report/output"
	"footfall/store"
)

// completeProjectFlags offers values for --project and --output, in a command and all below it.
func completeProjectFlags(cmd *cobra.Command) {
	// Registering fails for a flag that the command lacks or inherits, which is as it should be.
	_ = cmd.RegisterFlagCompletionFunc("project", completeProject)
	_ = cmd.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions(slices.Sorted(maps.Keys(output.Formats)), cobra.ShellCompDirectiveNoFileComp))
	for _, child := range cmd.Commands() {
		completeProjectFlags(child)
	}
}

func completeProject(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	settings, _ := loadConfig()
	if _, err := os.Stat(settings.Data); err != nil { // a key press must not make an installation
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	cmd.SetContext(ctx)
	_ = withStore(cmd, func(ctx context.Context, s *store.Store) error {
		projects, err := s.Projects(ctx)
		for _, project := range projects {
			names = append(names, project.Name)
		}
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeParameter(r *report.Report, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	const unfinished = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	name, _, hasValue := strings.Cut(typed, "=")
	if !hasValue {
		for _, param := range r.Params {
			offers = append(offers, cobra.CompletionWithDesc(param.Name+"=", param.Help))
		}
		return offers, unfinished
	}
	param, _ := r.Param(name)
	_, given, _ := parseReportArguments(append([]string{r.Name}, args...))
	before, after, values, directive := name+"=", "", slices.Clone(param.Choices), cobra.ShellCompDirectiveNoFileComp
	switch param.Kind {
	case report.BooleanParam:
		values = []string{"true", "false"}
	case report.FilterParam:
		after, directive = ":", unfinished
		fallthrough
	case report.FieldParam, report.FieldsParam:
		before = typed[:strings.LastIndexAny(typed, "=,")+1]
		for _, field := range r.FieldsFor(given).Listed {
			values = append(values, field.Name)
		}
	}
	for _, value := range values {
		offers = append(offers, before+value+after)
	}
	return offers, directive
}
