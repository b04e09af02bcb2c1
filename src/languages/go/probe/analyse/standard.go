package main

import (
	"regexp"
	"strings"
)

// hazard is why code cannot simply be run and believed.
type hazard struct {
	// effect is what it does outside the process.
	effect string
	// via names the other package's function whose source suggests the effect. That reading errs on the safe side.
	via string
	// volatile is what it reads that differs between runs.
	volatile string
}

func (h *hazard) add(other hazard) {
	if h.effect == "" || h.effect == readsFiles && other.effect != "" {
		h.effect, h.via = other.effect, other.via
	}
	if h.volatile == "" {
		h.volatile = other.volatile
	}
}

// wording says no more of the effect than is known.
func (h hazard) wording() string {
	if h.via == "" {
		return h.effect
	}
	return "may reach, through " + h.via + ", code that " + h.effect
}

const (
	readsFiles = "reads files"
	native     = "calls native code"
)

var (
	harmless    = hazard{}
	reads       = hazard{effect: readsFiles}
	writes      = hazard{effect: "changes files"}
	starts      = hazard{effect: "starts a process"}
	network     = hazard{effect: "uses the network"}
	database    = hazard{effect: "uses a database through a concrete handle"}
	exits       = hazard{effect: "ends the process"}
	alters      = hazard{effect: "changes the state of the process"}
	system      = hazard{effect: "makes a system call"}
	clock       = hazard{volatile: "the clock"}
	randomness  = hazard{volatile: "randomness"}
	environment = hazard{volatile: "the environment"}
	callStack   = hazard{volatile: "the call stack"}
	mapOrder    = hazard{volatile: "the order of a map"}
)

type rule struct {
	names *regexp.Regexp
	hazard
}

func names(pattern string, h hazard) rule {
	return rule{regexp.MustCompile("^(" + pattern + ")$"), h}
}

// rules holds, by package, the first that matches a function, a variable or `Type.Method`.
// `Type.` stands for a type that is met where the methods called on it are not known.
var rules = map[string][]rule{
	"os": {
		names(`Is\w+|Err\w+|Std(out|err)|NewSyscallError|Expand|SameFile|Interrupt|Kill|Path\w+|Mode\w+|O_\w+|DevNull`, harmless),
		names(`File\.(Write|WriteString|Name|Sync)|File\.?|(\w+Error|File[A-Z]\w+|DirEntry|Signal)(\..*)?`, harmless),
		names(`Getenv|LookupEnv|Environ|ExpandEnv|Args|Get\w+|Hostname|Executable|TempDir|User\w+Dir`, environment),
		names(`Exit`, exits),
		names(`Setenv|Unsetenv|Clearenv|Chdir`, alters),
		names(`\w*Process.*`, starts),
		names(`Open|Read\w+|Stat|Lstat|DirFS|Stdin`, reads),
		names(`.*`, writes),
	},
	"io/ioutil":     {names(`ReadFile|ReadDir`, reads), names(`WriteFile|Temp\w+`, writes)},
	"path/filepath": {names(`Walk|WalkDir|Glob|EvalSymlinks`, reads), names(`Abs`, environment)},
	"os/exec":       {names(`Err\w+|(Exit)?Error.*`, harmless), names(`.*`, starts)},
	"os/signal":     {names(`.*`, alters)},
	"os/user":       {names(`Current|Lookup\w*`, environment)},
	"syscall":       {names(`[A-Z0-9_]+|(Errno|Signal).*|\w+_t\.?`, harmless), names(`.*`, system)},
	"plugin":        {names(`.*`, hazard{effect: native})},
	"C":             {names(`.*`, hazard{effect: native})},
	"log":           {names(`(Logger\.)?Fatal\w*`, exits)},
	"log/syslog":    {names(`.*`, network)},
	"flag":          {names(`Parse`, exits)},
	"fmt":           {names(`Scan(f|ln)?`, reads)},
	"net":           {names(`(Dial|Listen|Lookup|Resolve|File|DefaultResolver|Interface)[\w.]*`, network)},
	"net/http": {
		names(`Get|Head|Post|PostForm|ListenAndServe\w*|Serve|ServeTLS|DefaultTransport`, network),
		names(`(Client|Transport|Server)\.\w*|RoundTripper\.RoundTrip`, network),
		names(`ServeFile|FileServer|Dir\.\w*`, reads),
	},
	"net/http/httptest": {names(`New\w*Server`, network)},
	"net/http/httputil": {names(`\w*ReverseProxy.*`, network)},
	"net/http/cgi":      {names(`.*`, starts)},
	"net/rpc":           {names(`Dial\w*`, network)},
	"net/rpc/jsonrpc":   {names(`Dial`, network)},
	"net/smtp":          {names(`Dial|SendMail`, network)},
	"net/textproto":     {names(`Dial`, network)},
	"crypto/tls":        {names(`Dial.*|Listen`, network), names(`LoadX509KeyPair`, reads)},
	"database/sql":      {names(`Open\w*|(DB|Conn|Tx|Stmt)\.\w*`, network)},
	"archive/zip":       {names(`OpenReader`, reads)},
	"go/parser":         {names(`ParseDir`, reads)},
	"go/build":          {names(`(Context\.)?Import\w*`, starts)},
	"text/template":     {names(`(Template\.)?Parse(Files|Glob)`, reads)},
	"html/template":     {names(`(Template\.)?Parse(Files|Glob)`, reads)},
	"time":              {names(`Now|Since|Until`, clock), names(`Local|Time\.Local`, environment)},
	"math/rand":         {names(`New\w*|(Rand|Source|Zipf).*`, harmless), names(`.*`, randomness)},
	"math/rand/v2":      {names(`New\w*|(Rand|Source|Zipf|PCG|ChaCha8).*`, harmless), names(`.*`, randomness)},
	"crypto/rand":       {names(`.*`, randomness)},
	"hash/maphash":      {names(`.*`, randomness)},
	"runtime":           {names(`GOOS|GOARCH|GOROOT|GOMAXPROCS|Num\w+|Version|Caller|ReadMemStats`, environment), names(`Callers|Stack`, callStack)},
	"runtime/debug":     {names(`Set\w+`, alters), names(`Stack`, callStack), names(`.*`, environment)},
	ginPath: {
		names(`Engine\.Run\w*`, network),
		names(`Context\.SaveUploadedFile`, writes),
		names(`Context\.File\w*|Engine\.LoadHTML\w*|\w+\.Static\w*`, reads),
	},
	"gorm.io/gorm":            gorm,
	"github.com/jinzhu/gorm":  gorm,
	"github.com/jmoiron/sqlx": {names(`(Must)?(Open|Connect)\w*|(DB|Conn|Tx|Stmt|NamedStmt)\.\w*`, database)},
}

var gorm = []rule{names(`Open|(DB|Association)\.\w*`, database)}

func isHandle(path, name string) bool {
	found, _ := knownHazard(path, name+".")
	return found == database
}

// knownHazard looks a name up, and says whether the rules speak for its package.
func knownHazard(path, name string) (hazard, bool) {
	if strings.HasPrefix(path, "golang.org/x/sys/") {
		path = "syscall"
	}
	for _, rule := range rules[path] {
		if rule.names.MatchString(name) {
			return rule.hazard, true
		}
	}
	return harmless, rules[path] != nil
}
