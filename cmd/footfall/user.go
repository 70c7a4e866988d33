package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"footfall/account"
	"footfall/server"
	"footfall/store"
)

func userCommand() *cobra.Command {
	user := &cobra.Command{Use: "user", Short: "Manage the accounts of those who sign in", Args: cobra.NoArgs,
		// cobra refuses a misspelt verb only below a command that runs
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	role := accountCommand("role EMAIL viewer|editor|admin|none", "Set somebody's role in a project", setUserRole)
	addProjectFlag(role)
	user.AddCommand(userCreateCommand(), role,
		&cobra.Command{
			Use: "list", Short: "List the accounts", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return withStore(cmd, func(ctx context.Context, s *store.Store) error {
					return listAccounts(ctx, s, cmd.OutOrStdout())
				})
			},
		},
		accountCommand("reset EMAIL", "End somebody's sessions and password, and print a link to choose a new one",
			printResetLink),
		accountCommand("remove EMAIL", "Delete an account",
			func(cmd *cobra.Command, s *store.Store, a *account.Account) error {
				return account.Open(s).Remove(cmd.Context(), a.ID)
			}),
		accountCommand("admin EMAIL on|off", "Appoint or dismiss an administrator of the installation", setUserAdmin),
	)
	return user
}

// argsAsInUse asks for as many arguments as the command's usage line names.
func argsAsInUse(cmd *cobra.Command, args []string) error {
	if len(args) != strings.Count(cmd.Use, " ") {
		return fmt.Errorf("write %s %s", cmd.Parent().CommandPath(), cmd.Use)
	}
	return nil
}

// accountCommand takes the arguments that use names, of which the first is an account's address.
func accountCommand(use, short string, work func(*cobra.Command, *store.Store, *account.Account) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: argsAsInUse,
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd, func(ctx context.Context, s *store.Store) error {
				a, err := account.Open(s).Find(ctx, args[0])
				if err != nil {
					return fmt.Errorf("%s: %w", args[0], err)
				}
				return work(cmd, s, a)
			})
		}}
}

func userCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create EMAIL", Short: "Create an account, and print a link to choose its password", Args: argsAsInUse,
	}
	name := cmd.Flags().String("name", "", "the name that others see")
	admin := cmd.Flags().Bool("admin", false, "make an administrator of the installation")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withStore(cmd, func(ctx context.Context, s *store.Store) error {
			a, err := account.Open(s).Create(ctx, args[0], *name, *admin)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return printResetLink(cmd, s, a)
		})
	}
	return cmd
}

func printResetLink(cmd *cobra.Command, s *store.Store, a *account.Account) error {
	token, err := account.Open(s).Reset(cmd.Context(), a.ID, "")
	if err == nil {
		cmd.PrintErrf("This link lets %s choose a password. It works once, for 7 days.\n", a.Email)
		fmt.Fprintln(cmd.OutOrStdout(), server.AddressOf(s.Config)+server.JoinPath+token)
	}
	return err
}

func setUserRole(cmd *cobra.Command, s *store.Store, a *account.Account) error {
	project, err := existingProject(cmd.Context(), s, cmd.Flag("project").Value.String())
	if err != nil {
		return err
	}
	role := account.Role(strings.ToLower(cmd.Flags().Arg(1)))
	if role == "none" {
		role = ""
	}
	return account.Open(s).SetRole(cmd.Context(), a.ID, project.Name, role)
}

func setUserAdmin(cmd *cobra.Command, s *store.Store, a *account.Account) error {
	admin, err := onOrOff(cmd.Flags().Arg(1))
	if err != nil {
		return err
	}
	return account.Open(s).SetAdmin(cmd.Context(), a.ID, admin)
}

func onOrOff(word string) (bool, error) {
	on := strings.EqualFold(word, "on")
	if !on && !strings.EqualFold(word, "off") {
		return false, fmt.Errorf("%q is not on or off", word)
	}
	return on, nil
}

func listAccounts(ctx context.Context, s *store.Store, w io.Writer) error {
	accounts, err := account.Open(s).List(ctx)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "email\tname\tadmin\troles")
	for _, a := range accounts {
		var roles []string
		for _, project := range slices.Sorted(maps.Keys(a.Roles)) {
			roles = append(roles, project+":"+string(a.Roles[project]))
		}
		fmt.Fprintf(out, "%s\t%s\t%t\t%s\n", a.Email, a.Name, a.Admin, strings.Join(roles, " "))
	}
	return out.Flush()
}
