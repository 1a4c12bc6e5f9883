package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// maxConnections is only a ceiling. Connections are made when needed: one for
// each primary, and one for each blocking read.
const maxConnections = 4096

const (
	sentinel = "sentinel"
	cluster  = "cluster"
)

// A target is a parsed URL.
type target struct {
	topology string // sentinel, cluster, or empty for a single server
	options  redis.UniversalOptions
}

func (t *target) connect() redis.UniversalClient {
	switch t.topology {
	case sentinel:
		return redis.NewFailoverClient(t.options.Failover())
	case cluster:
		return redis.NewClusterClient(t.options.Cluster())
	}
	return redis.NewClient(t.options.Simple())
}

// parseURL's errors continue the words "the Redis URL". They quote no part of
// it, because in a mistyped URL any part may be the password.
func parseURL(text string) (*target, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	var query url.Values
	if err == nil {
		query, err = url.ParseQuery(u.RawQuery)
	}
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") || strings.Contains(u.Host, ",") {
		return nil, errors.New("is malformed: write redis://USER:PASSWORD@HOST:PORT, percent-encode the password, and add further hosts with ?addr=HOST:PORT")
	}
	scheme, topology, _ := strings.Cut(u.Scheme, "+")
	if scheme != "redis" && scheme != "rediss" || !slices.Contains([]string{"", sentinel, cluster}, topology) || u.Opaque != "" {
		return nil, errors.New("must start with redis://, redis+sentinel:// or redis+cluster://, or with rediss in place of redis for TLS")
	}
	if err := checkParameters(query, topology, scheme == "rediss"); err != nil {
		return nil, err
	}

	t := &target{topology, redis.UniversalOptions{
		Username:         u.User.Username(),
		SentinelUsername: query.Get("sentinel_username"),
		SentinelPassword: query.Get("sentinel_password"),

		Protocol:                 2,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		PoolSize:                 maxConnections,
		MaxRetries:               -1, // see Store.retry
		DialerRetries:            1,
		DialTimeout:              timeout,
		ReadTimeout:              timeout,
		ContextTimeoutEnabled:    true,
	}}
	t.options.Password, _ = u.User.Password()
	for _, host := range append([]string{u.Host}, query["addr"]...) {
		t.addHost(host)
	}
	if err := t.readPath(strings.Trim(u.Path, "/")); err != nil {
		return nil, err
	}
	if scheme == "rediss" {
		t.options.TLSConfig, err = loadTLS(query)
	}
	return t, err
}

func checkParameters(query url.Values, topology string, secure bool) error {
	var allowed []string
	if topology != "" {
		allowed = append(allowed, "addr")
	}
	if topology == sentinel {
		allowed = append(allowed, "sentinel_username", "sentinel_password")
	}
	if secure {
		allowed = append(allowed, "ca", "cert", "key")
	}
	for name := range query {
		if !slices.Contains(allowed, name) {
			return errors.New("has a parameter that does not belong: ca, cert and key need rediss; addr needs +sentinel or +cluster; sentinel_username and sentinel_password need +sentinel; there are no others")
		}
	}
	return nil
}

func (t *target) addHost(host string) {
	port := "6379"
	if t.topology == sentinel {
		port = "26379"
	}
	u := url.URL{Host: host}
	t.options.Addrs = append(t.options.Addrs, net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), port)))
}

func (t *target) readPath(path string) error {
	if t.topology == sentinel {
		if t.options.MasterName, path, _ = strings.Cut(path, "/"); t.options.MasterName == "" {
			return errors.New("must name the primary that Sentinel watches, as in redis+sentinel://HOST:26379/mymaster")
		}
	}
	db, err := strconv.Atoi(cmp.Or(path, "0"))
	if err != nil || db < 0 {
		return errors.New("has a path that is not a database number, such as /0")
	}
	if db != 0 && t.topology == cluster {
		return errors.New("names a database, but Cluster has only number 0")
	}
	t.options.DB = db
	return nil
}

func loadTLS(query url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if query.Has("ca") {
		pem, err := os.ReadFile(query.Get("ca"))
		if err != nil {
			return nil, fmt.Errorf("has a ca that cannot be read: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("has a ca that holds no PEM certificate")
		}
	}
	if query.Has("cert") || query.Has("key") {
		pair, err := tls.LoadX509KeyPair(query.Get("cert"), cmp.Or(query.Get("key"), query.Get("cert")))
		if err != nil {
			return nil, fmt.Errorf("has a cert and key that cannot be used: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
