package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"footfall/assistant"
	"footfall/server"
	"footfall/store"
	"footfall/web"
	"footfall/web/views"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "Answer an AI assistant on standard input, with the Model Context Protocol",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return withProject(cmd, answerAssistant) },
	}
	addProjectFlag(cmd)
	return cmd
}

func answerAssistant(ctx context.Context, project *store.Project) error {
	site, err := web.NewSite("", views.All())
	if err != nil {
		return err
	}
	return assistant.Server{
		// A client keeps this command running for days, in which the project's settings may change.
		Project: func(ctx context.Context) (*store.Project, error) {
			return upToDateProject(ctx, project.Store, project.Name)
		},
		Site: site, Address: server.AddressOf(project.Store.Config), Now: time.Now, Explain: server.ExplainToAssistant,
	}.ServeStdio(ctx)
}
