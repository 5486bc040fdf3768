package main

import (
	"example.com/numero/client"
)

// searchFlags are the flags of a list that the server can search and sort.
type searchFlags struct {
	Search     string `placeholder:"WORDS" help:"Only those that contain every word, in any letter case."`
	Sort       string `placeholder:"FIELD" help:"Sort by name; tokens also by created or expires."`
	Descending bool   `help:"Reverse the order."`
}

func (f searchFlags) buildListOptions() []client.ListOption {
	options := []client.ListOption{client.Search(f.Search), client.SortBy(f.Sort)}
	if f.Descending {
		options = append(options, client.Descending())
	}
	return options
}
