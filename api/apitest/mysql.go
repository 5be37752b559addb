package apitest

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// MySQL is a MariaDB or MySQL server that tests started. Its time zone is not UTC, on purpose.
type MySQL struct {
	*Process
	Address string

	dir       string
	args      []string
	databases atomic.Int32
}

// sharedMySQL serves all tests of a package, each with a database of its own.
var sharedMySQL lazyMySQL

type lazyMySQL struct {
	mu     sync.Mutex
	server *MySQL
}

func (l *lazyMySQL) get(t testing.TB) *MySQL {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.server == nil {
		l.server = newMySQL(t, "--innodb-flush-log-at-trx-commit=2")
	}
	return l.server
}

func (l *lazyMySQL) stop() {
	if l.server != nil {
		l.server.remove()
	}
}

// Database returns the DSN of a new, empty database, or skips the test if there is no server to be had.
func Database(t testing.TB) string {
	t.Helper()
	return sharedMySQL.get(t).Database(t)
}

// StartMySQL starts a server for one test, which may stop and start it.
func StartMySQL(t testing.TB, args ...string) *MySQL {
	t.Helper()
	m := newMySQL(t, args...)
	t.Cleanup(m.remove)
	return m
}

func mysqlProgram() string {
	for _, name := range []string{"mysqld", "mariadbd"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func newMySQL(t testing.TB, args ...string) *MySQL {
	t.Helper()
	if mysqlProgram() == "" {
		t.Skip("neither mariadbd nor mysqld is on PATH")
	}
	dir, err := os.MkdirTemp("", "odograph-mysql-")
	require.NoError(t, err)
	m := &MySQL{Address: FreeAddress(t), dir: dir}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	version, err := exec.Command(mysqlProgram(), "--version").Output()
	require.NoError(t, err)
	install := exec.Command(mysqlProgram(), append(common, "--initialize-insecure")...)
	flavour := []string{"--mysqlx=OFF", "--skip-log-bin"}
	if strings.Contains(string(version), "MariaDB") {
		install = exec.Command(Need(t, "mariadb-install-db"), append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...)
		flavour = nil
	}
	printed, err := install.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	host, port, _ := net.SplitHostPort(m.Address)
	m.args = append(append(append(common, flavour...), "--bind-address="+host, "--port="+port, "--socket="+filepath.Join(dir, "socket"),
		"--default-time-zone=-07:00", "--max-connections=1000", "--performance-schema=OFF"), args...)
	m.Start(t)
	return m
}

// Start starts the server again after Kill or Stop.
func (m *MySQL) Start(t testing.TB) {
	t.Helper()
	output := &Output{}
	m.Process = startProcess(t, exec.Command(mysqlProgram(), m.args...), output)
	awaitPort(t, m.Address, m.Process, output)
}

// Database returns the DSN of a new, empty database.
func (m *MySQL) Database(t testing.TB) string {
	t.Helper()
	dsn, name := "root@tcp("+m.Address+")/", fmt.Sprint("test", m.databases.Add(1))
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("CREATE DATABASE " + name)
	require.NoError(t, err)
	return dsn + name
}

func (m *MySQL) remove() {
	m.Kill()
	_ = os.RemoveAll(m.dir)
}

// SQL returns a connection to the server's database, of either kind, to look at what is stored.
func (s *Server) SQL() *sql.DB {
	driver, dsn := "mysql", s.Settings["mysql.dsn"]
	if dsn == "" {
		driver, dsn = "sqlite", filepath.Join(s.Settings["data.dir"], "odograph.db")+"?_time_format=sqlite&_timezone=UTC&_pragma=busy_timeout(60000)"
	}
	db, err := sql.Open(driver, dsn)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}
