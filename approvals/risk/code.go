package risk

import (
	"iter"
	"strings"
)

func tokens(code, also string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool {
		return r < 0x80 && !isLetter(byte(r)) && !isDigit(byte(r)) && !strings.ContainsRune(also, r)
	})
}

// judgeCode judges code in a language that nod does not parse, by the names in it.
func judgeCode(p *place, code string) (v verdict) {
	v.raise(Impact, "runs inline code")
	for t := range tokens(code, "_") {
		switch strings.ToLower(t) {
		case "rm", "rm_r", "rm_rf", "rm_f", "rmsync", "rmdir", "rmdirsync", "rmtree", "remove_tree", "rimraf", "unlink", "unlinksync", "shred",
			"remove", "removeall", "removedirs", "removesync", "delete", "delete_all", "delete_many", "deletemany", "deleteone", "delete_object",
			"delete_bucket", "destroy", "destroy_all", "truncate", "truncatesync", "drop", "drop_all", "dropdatabase", "flushall", "flushdb":
			v.raise(Destructive, "inline code calls "+t)
		}
	}
	for t := range tokens(code, `_-./\~`) {
		if v.mustAsk == "" && len(t) < maxPathBytes && strings.ContainsAny(t, "./") && p.marks(t, false)&(ownFile|hooks) != 0 {
			v.mustAsk = "inline code names nod's files or an agent's hooks"
		}
	}
	return v
}

// judgeQuery judges SQL, and the commands of Redis and MongoDB. It does not skip
// strings or comments, because databases disagree on where those end.
func judgeQuery(query string) (v verdict) {
	v.raise(Impact, "uses a database")
	for statement := range strings.SplitSeq(query, ";") {
		var previous string
		var update, overwrites bool
		for t := range tokens(statement, "_") {
			t = strings.ToLower(t)
			switch t {
			case "drop", "truncate", "delete", "del", "unlink", "flushall", "flushdb", "hdel", "xdel", "xtrim", "ltrim", "srem", "zrem",
				"dropdatabase", "deletemany", "deleteone", "remove":
				if previous != "on" { // ON DELETE CASCADE
					v.raise(Destructive, strings.ToUpper(t)+" deletes data")
				}
			case "update":
				update = previous != "do" && previous != "on"
			case "set":
				overwrites = update
			case "where":
				overwrites = false
			}
			previous = t
		}
		if overwrites {
			v.raise(Destructive, "UPDATE without WHERE overwrites every row")
		}
	}
	return v
}

// onlySelects reports whether SQLite's shell would do no more than print.
func onlySelects(query string) bool {
	query = strings.ToLower(query)
	for statement := range strings.SplitSeq(query, ";") {
		words := strings.Fields(statement)
		if len(words) > 0 && !among("select .tables .schema .fullschema .indexes .indices .databases .dbinfo", words[0]) &&
			(words[0] != "pragma" || len(words) != 2 || !among("table_info(* table_list index_list(* foreign_key_list(* integrity_check", words[1])) {
			return false
		}
	}
	for t := range tokens(query, "_") {
		if among("writefile readfile edit load_extension fsdir zipfile fts3_tokenizer *password* *secret* *token*", t) {
			return false
		}
	}
	for line := range strings.Lines(query) { // a line ends a dot command, as a semicolon does not
		if line != query && strings.HasPrefix(strings.TrimSpace(line), ".") {
			return false
		}
	}
	return !hasHole(query)
}
