// Command schedulerd runs the schedules in a database table, with the built-in jobs.
package main

import "example.com/schedulerd"

func main() { schedulerd.Main() }
