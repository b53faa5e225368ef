package testbed

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// A Proxy relays TCP on loopback and can cut, stall or delay it.
type Proxy struct {
	Addr string

	listener net.Listener
	target   string

	mu       sync.Mutex
	changed  *sync.Cond
	conns    map[net.Conn]bool
	delay    time.Duration
	stalled  bool
	refusing bool
	budget   int64 // bytes towards clients until a cut; 0 is no limit
}

// NewProxy is [StartProxy] for the length of a test.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	p, err := StartProxy(target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// StartProxy relays connections to target, a server that the caller started.
func StartProxy(target string) (*Proxy, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	p := &Proxy{Addr: listener.Addr().String(), listener: listener, target: target, conns: map[net.Conn]bool{}}
	p.changed = sync.NewCond(&p.mu)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

// Close stops the proxy and cuts its connections.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Refuse(true)
	p.Stall(false)
}

// Cut closes the open connections. New ones still work.
func (p *Proxy) Cut() { p.change(p.cutLocked) }

// CutAfter cuts, once, when n more bytes have gone towards clients.
func (p *Proxy) CutAfter(n int64) { p.change(func() { p.budget = n }) }

// Refuse cuts every connection, new ones too, while it is on.
func (p *Proxy) Refuse(on bool) {
	p.change(func() {
		if p.refusing = on; on {
			p.cutLocked()
		}
	})
}

// Stall holds all data and keeps the connections open, while it is on.
func (p *Proxy) Stall(on bool) { p.change(func() { p.stalled = on }) }

// Delay adds a round-trip time, half in each direction, without limiting the bandwidth.
func (p *Proxy) Delay(roundTrip time.Duration) { p.change(func() { p.delay = roundTrip / 2 }) }

func (p *Proxy) change(fn func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fn()
	p.changed.Broadcast()
}

func (p *Proxy) cutLocked() {
	for conn := range p.conns {
		_ = conn.Close()
	}
	clear(p.conns)
}

func (p *Proxy) serve(client net.Conn) {
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	p.change(func() {
		if p.conns[client], p.conns[server] = true, true; p.refusing {
			p.cutLocked()
		}
	})
	go p.relay(client, server, false)
	p.relay(server, client, true)
}

type packet struct {
	data []byte
	read time.Time
}

func (p *Proxy) relay(from, to net.Conn, towardsClient bool) {
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			packets <- packet{append([]byte(nil), buffer[:n]...), time.Now()}
			if err != nil {
				return
			}
		}
	}()
	for next := range packets {
		data, delay, cut := p.admit(next.data, towardsClient)
		time.Sleep(time.Until(next.read.Add(delay)))
		if _, err := to.Write(data); err != nil {
			_ = from.Close()
		}
		if cut {
			p.Cut()
		}
	}
	p.change(func() { delete(p.conns, to) })
	_ = to.Close()
}

// admit waits out a stall, and says how much of data may pass, how late, and whether a cut follows.
func (p *Proxy) admit(data []byte, towardsClient bool) (passed []byte, delay time.Duration, cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.stalled {
		p.changed.Wait()
	}
	if towardsClient && p.budget > 0 {
		data = data[:min(int64(len(data)), p.budget)]
		p.budget -= int64(len(data))
		cut = p.budget == 0
	}
	return data, p.delay, cut
}
