package auth

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxGuesses = 10
	maxClients = 10_000

	// GuessWindow is how long a wrong token counts against its address.
	GuessWindow = 5 * time.Minute
)

// attempts limits wrong guesses per address. Many callers may share an address, so one of them must
// not shut out the rest: a stale token counts once however often it is sent, and a token that has
// already worked from the address goes on working.
type attempts struct {
	mu      sync.Mutex
	clients map[netip.Addr]*record
}

type record struct {
	wrong  map[digest]time.Time
	proven map[digest]bool
}

// try notes one attempt. It reports whether its outcome may be told, and whether it is a new wrong guess.
func (a *attempts) try(from netip.Addr, secret digest, right bool, now time.Time) (allowed, newGuess bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	rec := a.recordOf(from)
	if right && rec.proven[secret] {
		return true, false
	}
	maps.DeleteFunc(rec.wrong, func(_ digest, at time.Time) bool { return now.Sub(at) >= GuessWindow })
	if len(rec.wrong) >= maxGuesses {
		return false, false
	}
	if right {
		rec.proven[secret] = true
		return true, false
	}
	if _, repeated := rec.wrong[secret]; repeated {
		return true, false
	}
	rec.wrong[secret] = now
	return true, true
}

func (a *attempts) recordOf(from netip.Addr) *record {
	if from.Is6() { // One subscriber holds a whole /64.
		from = netip.PrefixFrom(from, 64).Masked().Addr()
	}
	if rec := a.clients[from]; rec != nil {
		return rec
	}
	if a.clients == nil {
		a.clients = map[netip.Addr]*record{}
	}
	if len(a.clients) >= maxClients {
		for victim := range a.clients { // Any one: a guesser cannot choose which is forgotten.
			delete(a.clients, victim)
			break
		}
	}
	rec := &record{wrong: map[digest]time.Time{}, proven: map[digest]bool{}}
	a.clients[from] = rec
	return rec
}

// client is the nearest address on r's way here that is not a trusted proxy.
func (g *Gate) client(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // Peers with no address share the zero one.
	addr := peer.Addr().Unmap()
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !slices.ContainsFunc(g.proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		addr = next.Unmap()
	}
	return addr
}
