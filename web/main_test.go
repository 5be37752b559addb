package web_test

import (
	"testing"

	"odograph/api/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }
