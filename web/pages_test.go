package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

func TestEveryPageOfTheMenuOpensWithoutErrorsAndFitsAPhone(t *testing.T) {
	s := apitest.Start(t)
	vehicleWith(t, s, "PHONE-1", apitest.Object{"lat": 31.2, "lon": 121.5, "soc": 80})
	b := webtest.SignedIn(t, s)
	b.Go("/system/posts")
	fetched := webtest.Await[string](b, "performance.getEntriesByType('resource').map(({name}) => name).join()")
	assert.Contains(t, fetched, "/assets/table-")
	assert.NotRegexp(t, `/assets/(charts-|leaflet-|date-picker-|[\w-]+\.json)`, fetched, "a plain list loads no chart, map or calendar")
	paths := webtest.Await[[]string](b, `[...document.querySelectorAll('.menu-tree a')].map((link) => link.pathname)`)
	require.Greater(t, len(paths), 20)
	b.Resize(webtest.PhoneWidth)

	for _, path := range append(paths, "/account", "/fleet/vehicles/PHONE-1") {
		b.Visit(path)
		assert.NotContains(t, b.Text(), "There is no page at this address.", path)
		overflow := webtest.Await[[]int](b, `[document.documentElement, document.querySelector('.page')].map((e) => e.scrollWidth - e.clientWidth)`)
		assert.Equal(t, []int{0, 0}, overflow, "%s scrolls sideways", path)
		b.Shot("page" + strings.ReplaceAll(path, "/", "-"))
	}
}
