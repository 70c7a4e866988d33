package web

import (
	"net/url"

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
	ResetsByMail bool
	Offer        account.Offer
	Account      *account.Account
	// Path is the address of the page that lists Accounts and Invitations.
	Path        string
	Accounts    []*account.Account
	Invitations []account.Link
	Keys        []catalog.APIKey
}
