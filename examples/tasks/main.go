// Command tasks is schedulerd with two imports and an export of its own. They use this table:
//
//	CREATE TABLE member (phone VARCHAR(20) PRIMARY KEY, name VARCHAR(50) NOT NULL, points INT NOT NULL)
package main

import (
	"os"

	"example.com/schedulerd"
)

func main() { schedulerd.Main(addPoints(), sendCoupons(os.Getenv("COUPON_URL")), listMembers()) }
