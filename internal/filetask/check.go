package filetask

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"example.com/schedulerd/internal/store"
)

// nodeFolder holds a mark from each serving node. A node whose mark is missing has a store of its own.
const nodeFolder = "nodes"

func nodeKey(owner string) string { return nodeFolder + "/" + owner }

// Announce leaves this node's mark in the file store, for Check to find. owner is the
// name that marks its connections.
func (s *Service) Announce(ctx context.Context, owner string) error {
	return s.files.Put(ctx, nodeKey(owner), strings.NewReader(owner+"\n"))
}

// forgetNodes removes the marks of nodes that have gone.
func (s *Service) forgetNodes(ctx context.Context) error {
	nodes, err := s.store.Nodes(ctx)
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, node := range nodes {
		known[nodeKey(node.Owner)] = true
	}
	return s.removeOld(ctx, nodeFolder, s.store.Now().Add(-strayGrace), known)
}

// Check tries each type against its database, and the file store. It returns an error for each problem.
func (s *Service) Check(ctx context.Context) []error {
	var problems []error
	note := func(where string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", where, err))
		}
	}
	for _, name := range s.Names(KindImport) {
		_, _, err := s.imports[name].inspect(ctx, s.zone)
		note("imports."+name, err)
	}
	for _, name := range s.Names(KindExport) {
		note("exports."+name, s.exports[name].inspect(ctx))
	}
	if len(s.imports)+len(s.exports) > 0 {
		note("file_store", s.checkWritable(ctx))
		note("file_store", s.CheckShared(ctx))
	}
	return problems
}

func (s *Service) checkWritable(ctx context.Context) error {
	key := newKey(".probe")
	if err := s.files.Put(ctx, key, strings.NewReader("probe\n")); err != nil {
		return err
	}
	return s.files.Delete(ctx, key)
}

// CheckShared names the live nodes that serve file tasks from another store than this one.
func (s *Service) CheckShared(ctx context.Context) error {
	nodes, err := s.store.Nodes(ctx)
	if err != nil {
		return err
	}
	var apart []string
	for _, node := range nodes {
		types := len(node.Abilities[string(KindImport)]) + len(node.Abilities[string(KindExport)])
		if !node.Live || node.Kind != store.NodeServe || types == 0 {
			continue
		}
		mark, err := s.files.Open(ctx, nodeKey(node.Owner))
		if errors.Is(err, fs.ErrNotExist) {
			apart = append(apart, node.ID)
			continue
		}
		if err != nil {
			return err
		}
		_ = mark.Close() // nothing was read
	}
	if apart == nil {
		return nil
	}
	return fmt.Errorf("%s is not shared with node %s; give every node the same S3 bucket or shared folder", s.files, strings.Join(apart, ", "))
}
