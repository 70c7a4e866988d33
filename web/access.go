package web

import (
	"net/url"
	"strings"

	"footfall/account"
	"footfall/store/catalog"
)

// AccessForm is the data of the pages about signing in, accounts, members and keys.
type AccessForm struct {
	// Values are what was typed, and Error and Status why it was refused.
	url.Values
	Error  string
	Status int
	// Secret is a link or a key that is shown this once, under Advice.
	Advice, Secret string

	SingleSignOn bool
	Offer        account.Offer
	Account      *account.Account
	// Path is the address of the page that lists Accounts and Invitations.
	Path        string
	Accounts    []*account.Account
	Invitations []account.Link
	Keys        []catalog.APIKey
}

// SettingsTab is a page of a project's settings. It starts with the template settings-head.
type SettingsTab struct {
	// Title is in English, and Path lies within the project, such as "/settings/keys".
	Title, Path string
}

var settingsTabs = []SettingsTab{
	{Title: "Members", Path: "/settings"},
	{Title: "API keys", Path: "/settings/keys"},
	{Title: "Privacy", Path: "/settings/privacy"},
	{Title: "Project", Path: "/settings/project"},
}

// CurrentSettings is the path of the tab that the page belongs to: the longest that begins its own.
func (p *Page) CurrentSettings() (path string) {
	for _, tab := range settingsTabs {
		if len(tab.Path) > len(path) && strings.HasPrefix(p.Path, "/p/"+p.Project.Name+tab.Path) {
			path = tab.Path
		}
	}
	return path
}
