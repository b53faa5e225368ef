package daemon

import (
	"database/sql"
	"errors"

	"example.com/schedulerd/internal/sqldb"
)

// The caps keep a node with the default `workers` inside MySQL's default of 151 connections.
// The built-in jobs' pools have none: a load holds one connection while it asks for
// another, so a cap could leave every load waiting for the others.
const (
	storeConns = 16
	userConns  = 32
)

// pools are a process's database pools. One that a reload drops stays for the runs that
// still use it, and its connections close as they idle.
type pools struct {
	owner string
	all   []*sql.DB
	data  []dataPool
}

type dataPool struct {
	location sqldb.Location
	db       *sql.DB
}

func (p *pools) open(location sqldb.Location, options sqldb.Options) (*sql.DB, error) {
	options.Owner = p.owner
	db, err := sqldb.Open(location, options)
	if err == nil {
		p.all = append(p.all, db)
	}
	return db, err
}

// forData returns the built-in jobs' pool for a database.
func (p *pools) forData(location sqldb.Location) (*sql.DB, error) {
	for _, pool := range p.data {
		if pool.location.Equal(location) {
			return pool.db, nil
		}
	}
	db, err := p.open(location, sqldb.Options{})
	if err == nil {
		p.data = append(p.data, dataPool{location, db})
	}
	return db, err
}

func (p *pools) close() (err error) {
	for _, db := range p.all {
		err = errors.Join(err, db.Close())
	}
	return err
}
