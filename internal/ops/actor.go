package ops

import (
	"os"
	"os/user"
	"slices"
	"strconv"
)

// Role is what a token may do.
type Role string

// The roles.
const (
	RoleAdmin   Role = "admin"   // everything
	RoleViewer  Role = "viewer"  // reads schedules, runs and metrics
	RoleUser    Role = "user"    // its own file tasks
	RoleService Role = "service" // file tasks for any user
)

// Roles lists every role.
func Roles() []Role { return Anyone.Roles() }

// Right is one thing that an operation asks of its actor.
type Right int

// The rights.
const (
	Anyone   Right = iota // any known token
	Read                  // schedules, runs, nodes, feeds and metrics
	Inspect               // what may hold users' data: logs, rejects, task params, the audit trail
	Change                // edit, run and cancel
	UseTasks              // one's own file tasks
	AnyOwner              // the file tasks of others
)

// Roles lists the roles that hold the right.
func (r Right) Roles() []Role {
	switch r {
	case Anyone:
		return []Role{RoleAdmin, RoleViewer, RoleUser, RoleService}
	case Read:
		return []Role{RoleAdmin, RoleViewer}
	case UseTasks:
		return []Role{RoleAdmin, RoleUser, RoleService}
	case AnyOwner:
		return []Role{RoleAdmin, RoleService}
	default:
		return []Role{RoleAdmin}
	}
}

// The ways in, as the audit trail names them.
const (
	ViaAPI     = "api"
	ViaConsole = "console"
	ViaCLI     = "cli"
)

// Actor is who asks for an operation. The zero Actor may do nothing.
type Actor struct {
	Name  string   `json:"name"`
	Role  Role     `json:"role" enum:"admin,viewer,user,service"`
	Types []string `json:"types,omitempty" doc:"The business types that it may use; absent means all"`
	Via   string   `json:"-"`
}

// LocalActor is the user of this process. It is an admin, as it holds the database's password.
func LocalActor() Actor {
	name := "uid " + strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	if caller := os.Getenv("SUDO_USER"); caller != "" && caller != name {
		name = caller + " as " + name
	}
	return Actor{Name: name, Role: RoleAdmin, Via: ViaCLI}
}

// Can reports whether the actor holds a right.
func (a Actor) Can(r Right) bool { return slices.Contains(r.Roles(), a.Role) }

// Need returns ErrForbidden unless the actor holds the right.
func (a Actor) Need(r Right) error {
	if a.Can(r) {
		return nil
	}
	return refuse(ErrForbidden, "the role %q may not do this; it takes one of %v", a.Role, r.Roles())
}

func (a Actor) mayUseType(businessType string) bool {
	return len(a.Types) == 0 || slices.Contains(a.Types, businessType)
}
