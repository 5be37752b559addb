// Package fleet declares the REST operations on vehicles and all that hangs on them, a file for each resource.
package fleet
