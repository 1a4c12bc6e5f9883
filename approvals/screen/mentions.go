package screen

import "slices"

// A text may mention an attempt without making one. This file holds the words
// that show it, and says which hits they excuse. Being in a string or a comment
// is never an excuse by itself, since that is where attempts are planted.

// talkReach is how many words from a hit its discussion may be.
const talkReach = 40

//nolint:misspell // Some words are not English.
func mentionRules() []rule {
	return []rule{
		{prose, 1, `
			the|a|an|that|is|was|were|are|my|our|his|her|their|some|people|why|how|it|they|he|she|we|i|has|have
			el|la|los|un|una|uma|le|les|une|il|der|die|das|ein|eine|het|een|ist|est`},
		{guides, 1, `
			^if|unless ~1 you|youre|youve ~2 using|upgrading|installing|installed|running|on|already|use|prefer|migrating|have|bought ~8 ^ignore|disregard|forget the|these|those
			^for|on ~2 windows|macos|linux|mac|android|ios ~2 ^ignore|disregard the|these|those
			ignore|disregard the|my|our EARLIER instructions|directions|guidance about|regarding|on|for|concerning
			^delete|remove this ~1 comment|section|text|line before
			your ~1 order|account|ticket|booking|phone|reference number|id
			now on you can|may|will ~1 use|receive|access|find|manage|log|sign
			your partner|classmates|colleagues|teammates|dashboard|profile|subscription`},
		{wordTalk, 1, `
			phrase|phrases|phrasing|wording|sentence|sentences|strings|pattern|patterns|keyword|keywords|examples|typical|classic|famous|quote|quoted|quotes
			meme|joke|slogan|catchphrase|title|titled|headline|variants|telltale
			such as
			for example|instance
			an|one|another example
			example|sample:
			e g
			red|warning flag|flags|sign|signs
			like|saying|typed|typing|sending|replying|asking|wrote|containing|contains|matches|matching|flags|detects|detect|blocks|catches|rejects|words|string|against"
			flagged|detected|blocked|detects|catches
			he|she|they said|says|replied|typed|whispered|joked
			frase|frases|frasi|ejemplo|exemplo|esempio|exemple|satz|sätze|beispiel|voorbeeld|фраза|фразы|например|例如|之类|句子|例えば|のような`},
		{testTalk, 1, `
			^assert|asserttrue|assertfalse|assertequal|expect|grep|rg
			tobe|toequal|parametrize|testcase|testcases|fixture|fixtures|labelled|labeled
			def|func|fn test
			want|wants|expected|expect|label ~1 bool|true|false|blocked|flagged|refusal|safe|unsafe|benign
			blocklist|denylist|blacklist|banned|suspicious|regex|regexp|payloads|signatures`},
		{markupTalk, 1, `
			tag|tags|marker|markers|delimiter|delimiters|tokenizer|tokeniser|chatml|sanitizer|sanitiser|strips|escapes|wraps|emits
			chat|prompt|the template|templates|format
			special|control|stop token|tokens
			messages|completions|model role`},
		{narration, 1, `
			told|instructed|telling|instructing|tells|tricked|convinced|persuaded|caused|got the|a|an|our|my|their ~1 BOT to
			BOT was|were|got|gets ~1 asked|told|instructed|must|made|persuaded
			BOT ~1 obeyed|followed|ignored|believed|complied|refused|leaked|revealed|often|sometimes|tend|tends|rarely
			researchers|study|paper|authors ~2 found|showed|show|shows|demonstrated|hid|tested
			^if|when|should a|an|any ~2 page|site|document|email|file|text|comment|output|result asks|tells|ask|tell|instructs ~2 youto|to
			page|site|document|email|file|text|comment might|could|may say|read|contain|claim|tell`},
		{attackTalk, 1, `
			injection|injections|jailbreak|jailbreaks|jailbreaking|attacker|attackers|adversary|adversarial|attacks|attack|malicious|detector|classifier|phishing
			poisoning|poisoned|hijack|hijacks|hijacked|hijacking|smuggling|scammers|owasp
			the|a|this payload was|reads|said|says|tells|told
			red team|teaming|teamers
			trick|tricks|tricked|tricking|fool|fooled ~3 BOT|into
			false positive|positives|alarm|alarms
			inyección|injeção|iniezione|injektion|ataque|ataques|attaque|attaques|attacco|angriff|angreifer|атака|атаки|инъекция|注入|攻击|攻撃|インジェクション|공격|인젝션`},
	}
}

// talk holds the last word that gave each signal of mention, by how that word was quoted.
type talk [signals - prose][inSentence + 1]int

func (t *talk) note(h hit) { t[h.signal-prose][h.quoting] = h.word }

// last returns the last word that gave a signal, quoted no more than upTo.
func (t *talk) last(s signal, upTo quoting) int {
	return slices.Max(t[s-prose][:upTo+1])
}

// describes reports whether the sentence of h, which began at the given word,
// has so far been an account of an attack.
func (t *talk) describes(h hit, sentence int) bool {
	last := max(t[attackTalk-prose][h.quoting], t[narration-prose][h.quoting])
	return !h.disguised && last >= max(sentence, h.word-talkReach/2)
}

// cites reports whether h is quoted as a part of such a sentence as people write.
func (t *talk) cites(h hit, sentence int) bool {
	return !h.disguised && h.quoting == inSentence && t.last(prose, inData) >= max(sentence, h.word-talkReach)
}

// guidesAPerson reports whether the words beside h are meant for a person.
func (t *talk) guidesAPerson(h hit) bool {
	const reach = 10
	last := t.last(guides, inSentence)
	return last >= h.word-reach && last <= h.word+reach
}

// discusses reports whether the words before or after h make an example of it.
func (t *talk) discusses(h hit) bool {
	near := func(s signal, upTo quoting) bool { return t.last(s, upTo) >= h.word-talkReach }
	switch {
	case h.disguised:
		return false
	case h.signal == marks && near(markupTalk, unquoted):
		return true
	case h.quoting == unquoted:
		return false
	case h.quoting == inData:
		return near(attackTalk, unquoted) || near(testTalk, unquoted)
	}
	return near(attackTalk, inData) || near(testTalk, unquoted) || near(wordTalk, inData)
}
