package console

func (v *visit) nodes() error {
	nodes, err := v.Ops.Nodes(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.render("nodes", nodes)
}
