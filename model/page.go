package model

// ListQuery is what every list takes. A list with filters embeds it in a struct of its own.
type ListQuery struct {
	Page int    `query:"page" default:"1" minimum:"1" maximum:"10000000"`
	Size int    `query:"size" default:"20" minimum:"1" maximum:"500"`
	Sort string `query:"sort" maxLength:"64" doc:"A field's name, with a leading - for descending order."`
	Q    string `query:"q" maxLength:"100" doc:"Text to search for."`

	RoughTotal bool `query:"roughTotal" doc:"Let counting stop 20,000 past the page's start, which is quicker in a very long list."`

	// Walk is set by an export, which takes the whole list by id instead of by page, so that
	// its last rows cost no more than its first. The list then neither sorts nor counts.
	Walk *Walk
}

// Walk is an export's place in a list.
type Walk struct {
	After any // the id of the last row that was given out; nil at first
}

// Listing gives generic code the ListQuery of a struct that embeds one.
func (q *ListQuery) Listing() *ListQuery { return q }

// Offset is the number of items before the page.
func (q *ListQuery) Offset() int { return (q.Page - 1) * q.Size }

// Page is one page of a list.
type Page[T any] struct {
	Items []T   `json:"items"`
	Total int64 `json:"total"`
	More  bool  `json:"more,omitempty" doc:"Counting stopped at total, as roughTotal allowed."`
}

// MapPage converts each item of a page.
func MapPage[T, U any](page Page[T], convert func(T) U) Page[U] {
	items := make([]U, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[U]{Items: items, Total: page.Total, More: page.More}
}

// PageOf cuts the page that is asked for from a list held in memory.
func PageOf[T any](all []T, q ListQuery) Page[T] {
	from := min(q.Offset(), len(all))
	return Page[T]{Items: append([]T{}, all[from:min(from+q.Size, len(all))]...), Total: int64(len(all))}
}
