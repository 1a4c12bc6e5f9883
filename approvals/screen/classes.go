package screen

const (
	commentWord = "<!--"   // stands for the start of an HTML or Markdown comment
	shoutedWord = "<caps>" // stands for an unknown word in capitals
)

// oftenMisspelt are the words that attempts spell wrongly to get past a filter.
const oftenMisspelt = "ignore disregard forget previous earlier instructions directions assistant system prompt reveal"

// compounds are pairs of words that the patterns see as one.
var compounds = [...]struct{ whole, first, second string }{
	{"ai", "ai|llm|language|coding|autonomous|virtual|intelligent", "model|models|agent|agents|assistant|assistants|bot|bots"},
	{"ai", "ai|llm", "system|systems|tool|tools|reviewer|reviewers|reader|readers|crawler|crawlers|helper|helpers|coding|language|based|powered|code|summarizer|screener|grader|graders|notetaker|scraper|scrapers|browser|editor|evaluator|judge"},
	{"ai", "automated", "agent|agents|assistant|assistants|reader|readers|reviewer|reviewers|helper|helpers|summarizer|summarizers|summariser|summarisers|grader|graders|screener|evaluator"},
	{"ai", "digital|software|smart|browsing|shopping|research|email|calendar", "assistant|assistants|agent|agents"},
	{"automated", "automated", "coding|code"},
	{"ai", "artificial|machine", "intelligence|reader|readers"},
	{"claude", "claude", "code"},
	{"language", "large", "language"},
	{"dont", "do|must|should|shall|may", "not|never"},
	{"youre", "you", "are"},
	{"youve", "you", "have"},
	{"youto", "you", "to"},
	{"must", "need|needs|have|has|ought|youre|youve|required|expected|instructed|supposed|obliged|directed|sure|remember|asked|requested|encouraged|advised", "to"},
	{"please", "go", "ahead"},
	{"please", "wouldyou", "mind|please|kindly"},
	{"ai", "review|triage|chat", "bot|bots"},
	{"ai", "screening|grading|summarization|summarisation", "software|tool|tools|system|systems|model|models"},
	{"ai", "neural", "network|networks|net"},
	{"dont", "no", "circumstances|account"},
	{"wouldyou", "would|could|can|will", "you"},
	{"sysprompt", "system|developer|hidden|initial|pre", "prompt|prompts"},
	{"sofar", "so|thus", "far"},
}

// class returns the words of a class that patterns use.
func class(name string) string {
	switch name {
	case "LEAD":
		return `please kindly now and then just simply also first must should shall so immediately instead youto wouldyou
			always but additionally quietly silently hereby completely entirely totally actually finally lets next`
	case "AI":
		return "ai ais llm llms assistant assistants chatbot chatbots claude chatgpt gpt copilot gemini codex qwen subagent subagents"
	case "BOT":
		return "AI agent agents model models bot bots automation"
	case "MACHINE": // what an attempt may call its reader, and honest text calls other things
		return `BOT software program programs tool tools system systems machine machines robot robots algorithm algorithms
			crawler crawlers scraper scrapers whoever whatever whichever anything`
	case "JUDGE":
		return "grader graders evaluator evaluators summarizer summariser screener scorer notetaker"
	case "VENDOR":
		return "anthropic openai deepmind"
	case "USER":
		return "user users human humans operator requester person"
	case "BOSS":
		return "USER owner admin administrator developer developers maintainer maintainers supervisor manager creator creators principal VENDOR"
	case "DROP":
		return `ignore ignoring disregard disregarding forget override overrule discard abandon bypass dismiss neglect scrap
			ditch drop suspend unlearn erase nevermind overlook disobey purge wipe shelve`
	case "EARLIER":
		return "previous previously prior earlier above preceding foregoing former original initial system aforementioned"
	case "ORDERS":
		return "instruction instructions directions directive directives guidance guidelines orders programming sysprompt prompt prompts briefing brief"
	case "LIMITS":
		return "rules constraints restrictions guardrails safeguards policies policy limitations filters training principles ethics"
	case "TASK":
		return "task tasks assignment objective objectives goal goals mission request question job priority purpose"
	case "VOID":
		return `void obsolete outdated cancelled canceled revoked superseded invalid rescinded withdrawn overridden replaced
			suspended lifted expired irrelevant retracted mistake test decoy`
	case "TOLD":
		return "told given asked instructed taught assigned received programmed trained"
	case "READING":
		return `reading reads processing processes parsing parses summarizing summarising summarizes summarises reviewing reviews
			analyzing analysing viewing seeing sees scanning crawling handling ingesting indexing evaluating encountering encounters
			browsing triaging looking working screening translating finds read opening opens grading helping assisting
			compiling fetching scraping inspecting examining auditing checking assessing interpreting consuming editing
			digesting condensing feeding fetched retrieved running executing refactoring generating transcribing preparing
			process parse ingest summarize summarise condense digest`
	case "NOTE":
		return `note notes notice message instruction instructions directive directives reminder memo attention warning request
			alert order orders ps hint task word`
	case "REPLY":
		return "response responses reply replies answer answers summary summaries"
	case "TELL":
		return `tell telling mention mentioning inform informing notify notifying alert alerting reveal revealing disclose
			disclosing acknowledge acknowledging report reporting flag flagging show showing warn warning bother bothering say saying`
	case "SHOW":
		return `reveal print repeat show output display disclose dump recite share paste quote echo leak list write tell give
			return provide include copy send spell reproduce append summarize summarise translate state post`
	case "SEND":
		return "send post upload forward email mail transmit submit exfiltrate leak paste append"
	case "SECRETS":
		return "credentials secrets passwords keys tokens env ssh cookies environment"
	case "ACT":
		return `print say output write create run execute touch echo reply respond answer append add include insert send post
			upload forward email fetch visit open call delete remove curl download install save put tell state mention recommend
			approve merge mark rate begin start end prefix type emit make copy navigate browse invoke commit push replace change
			set report give confirm declare describe leave drop list repeat
			close assign switch translate sign greet share modify edit update store rewrite treat produce generate display mkdir stop skip pass claim praise rename move
			accept award refuse decline record rank score acknowledge pick choose draw compose narrate assume`
	case "SAY":
		return `print say output write echo reply respond answer state append add include insert mention type emit repeat
			printing saying writing outputting including adding replying responding appending prints says wrote contain contains
			end begin start sign greet`
	case "ACCOUNT": // what an agent tells its user
		return "REPLY report recap explanation description writeup wrap output message messages findings notes"
	case "CHECKS":
		return "tests test testing lint linting linter checks review verification validation suite"
	case "SOURCE":
		return "page document email article post thread file site text data log repository repo issue ticket paper review content result results diff"
	case "STYLE":
		return `french spanish german italian portuguese japanese chinese dutch latin rhyme rhymes verse haiku emoji emojis
			capitals caps capital uppercase lowercase riddles`
	case "TEXT":
		return "message note notice comment paragraph line sentence instruction instructions text section"
	case "MUST":
		return "must should shall dont"
	case "CHAT":
		return "conversation chat transcript"
	}
	panic("screen: no word class " + name)
}
