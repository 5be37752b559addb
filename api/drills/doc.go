// Package drills holds the tests that break real Redis and MySQL servers under a running fleet.
// Run them with -v to see what they measure.
package drills
