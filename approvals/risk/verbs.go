package risk

import (
	"strings"
	"sync"
)

// A verb is what a word in the name of a tool, subcommand or task suggests.
type verb uint8

const (
	looks    verb = iota + 1
	acts          // changes something; ordinary for a project's own task
	reaches       // leaves the workspace even as a project's own task
	destroys      // deletes
)

var verbs = sync.OnceValue(func() map[string]verb {
	m := map[string]verb{}
	for v, words := range map[verb]string{
		looks: `get list ls read search find describe show view inspect lookup count stat status diff log grep glob tree`,
		acts: `add append apply approve archive assign browse call cancel click close comment commit copy create disable edit enable
			eval evaluate exec execute export fetch fork forward grant import insert invite invoke mark merge modify move navigate open patch pay post
			put query refund reject rename replace reply restart restore revert run save schedule set share start stop submit toggle transfer trigger
			update upsert write build generate increment kill lock notify pause rebuild refresh register reindex resume revoke rotate sign subscribe unlock`,
		reaches: `bootstrap dependency deploy docker down download install login migrate prod production promote provision publish push release rollback rollout
			seed send ship sync up upgrade upload`,
		destroys: `clean cleanup clear del delete deregister destroy discard drop erase expunge flush flushall flushdb forget nuke overwrite prune
			purge rb remove reset rm rmdir rmi shred teardown terminate trash truncate uninstall unlink unpublish wipe
			autoremove deprovision dispose obliterate rmr undeploy unregister zap`,
	} {
		for w := range strings.FieldsSeq(words) {
			m[w] = v
		}
	}
	return m
})

// nameWords splits delete-volume, db:drop or getFileInfo into lower-case words.
func nameWords(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		gap := i == len(name) || !isLetter(name[i])
		if gap || i > 0 && name[i] < 'a' && (name[i-1] >= 'a' || i+1 < len(name) && name[i+1] >= 'a') {
			if start < i {
				words = append(words, strings.ToLower(name[start:i]))
			}
			if start = i; gap {
				start++
			}
		}
	}
	return words
}

// judgeName judges a subcommand, task or script by the verbs in its name.
func judgeName(name string) (v verdict) {
	if len(name) > 80 || strings.ContainsAny(name, " /=") {
		return v
	}
	for _, w := range nameWords(name) {
		switch verbs()[w] {
		case destroys:
			v.raise(Destructive, mention(name)+" deletes, going by its name")
		case reaches:
			v.raise(Impact, mention(name)+" reaches outside the workspace, going by its name")
		}
	}
	return v
}
