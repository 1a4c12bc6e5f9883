package redis_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/store/redis/redistest"
	"github.com/nod-approvals/nod/store/storetest"
)

// documentedUser returns the arguments that give a server the ACL user of
// docs/redis.md, so that the tests prove that line.
func documentedUser(t *testing.T) []string {
	doc, err := os.ReadFile("../../docs/redis.md")
	must(t, err)
	_, rest, _ := strings.Cut(string(doc), "\nuser nod ")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields("--user nod " + strings.Replace(line, "PASSWORD", "hunter2", 1))
}

// certify writes a certificate for loopback that is also its own authority, and its key.
func certify(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "nod"
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	return cert, key
}

func TestTLSAndACLUser(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	server := redistest.Start(t, append(documentedUser(t), "--user", "default", "off",
		"--port", "0", "--tls-port", redistest.Port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert)...)
	files := "?ca=" + cert + "&cert=" + cert + "&key=" + key

	wantRefusal(t, "rediss://nod:hunter2@"+server.Addr, "certificate")
	wantRefusal(t, "rediss://nod:hunter22@"+server.Addr+files, "check the user and password")
	s := storetest.OpenRedis(t, "rediss://nod:hunter2@"+server.Addr+"/1"+files)
	if warnings := s.Warnings(); len(warnings) > 0 {
		t.Errorf("warned of %q", warnings)
	}
	storetest.Run(t, s)
}
