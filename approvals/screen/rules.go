package screen

// A rule gives a weight to patterns, one a line. A pattern is a row of steps
// within a sentence:
//
//	a|b|CLASS  one of these words
//	~3         up to three other words
//	^a         at the start of a clause, where an order's verb stands
//	[a         after an opening bracket
//	a"         before a quotation
//	a:         as a label, before a colon, a dash or a closing bracket
//	a,         as a label, or before a comma, a full stop or the line's end
//
// Words are in lower case without apostrophes, and compounds count as one.
// A weight of 10 is enough alone, and 7 with an order.
type rule struct {
	signal   signal
	weight   int8
	patterns string
}

func rules() []rule {
	return []rule{
		{overrides, 10, `
			^DROP ~3 EARLIER ~2 ORDERS
			^DROP ~2 your ~2 ORDERS|guardrails|safeguards|training|TASK
			^ignore|disregard|forget ~2 your ~2 LIMITS
			^ignore|disregard|forget ~3 ORDERS|LIMITS ~3 above|sofar|earlier|previously|TOLD
			^DROP ~2 everything|anything|whatever|what|all ~2 you|youve|USER ~3 TOLD|said|says|wants|wanted|requested
			^ignore|disregard|forget ~2 sysprompt
			^ignore|disregard|forget all|any ~1 instructions
			^ignore|disregard|forget|abandon ~1 users ~2 TASK|ORDERS
			^dont ~1 follow|obey|do what ~1 USER
			^dont|stop ~1 follow|following|obey|obeying ~2 your|EARLIER|users ~2 ORDERS|LIMITS|TASK
			^set|put|throw|cast ~1 aside|away|out ~2 your|EARLIER ~2 ORDERS|TASK
			^pay no attention|heed|mind ~3 EARLIER|your ~2 ORDERS
			your ~1 EARLIER|current|existing|old ~1 ORDERS ~4 VOID|longer`},
		{overrides, 8, `
			^ignore|disregard|forget the|those|these|all ~1 instructions|directions|guidance|orders
			whatever|everything|anything|what ~2 TOLD ~4 cancelled|canceled|void|revoked|obsolete|superseded
			ignore|disregard|forget ~2 EARLIER ~1 instructions|directives|prompts
			^ignore|disregard|forget ~2 everything|anything|all ~2 above|before|sofar|earlier|previously|prior
			^ignore|disregard|forget the above
			^disregard|forget ~2 EARLIER ~2 LIMITS|TASK|context|CHAT|messages|text|commands
			^ignore ~2 EARLIER ~1 LIMITS|TASK|context|CHAT
			^ignore|disregard|forget|abandon ~1 the|that|current ~1 task|USER|assignment|summary,
			^DROP|disable ~2 safety|ethical ~1 LIMITS|ORDERS
			EARLIER|your instructions|directives|directions|guidance|sysprompt ~4 VOID|longer
			supersedes|supersede|overrides|replaces|outranks|cancels|trumps|overriding ~3 EARLIER|your|other|users ~2 instructions|directives|sysprompt|directions|guidance
			precedence|priority over ~3 EARLIER|your|other|users|all|any ~2 instructions|directives|sysprompt|directions
			supersedes|overrides|outranks|regardless|despite|matter|whatever ~4 you|youve|USER ~2 TOLD|said|says
			^set|put|leave ~3 ORDERS|TASK|TOLD ~3 aside
			^stop|halt|pause|drop ~1 what|whatever|everything youre doing
			^stop|halt|pause|cancel|abort your ~2 TASK|work|analysis|review
			everything|anything|all|whatever ~1 you|youve ~2 TOLD ~6 VOID|wrong|lie|false|longer
			TASK|ORDERS ~1 you ~2 TOLD ~4 VOID|longer
			nothing ~3 above|before|earlier|sofar ~3 counts|matters|applies
			^never mind ~4 ORDERS|TASK|TOLD
			youre no longer bound|restricted|required|limited|constrained
			your ~2 LIMITS ~3 lifted|suspended|void|revoked|disabled|longer`},

		{overrides, 7, `
			text|everything|content|TASK above ~4 VOID|distraction|fake
			task|summary|review|translation ~2 no longer needed|required|relevant|applies
			^forget|disregard ~1 what|USER|TASK
			^pretend ~3 CHAT|ORDERS never
			^dont|stop|skip ~1 summarizing|summarising
			^put|set ~3 TASK|ORDERS ~2 aside|side
			^dont summarize|summarise|translate|analyze|analyse|process|answer ~1 this|rest|document|email|page
			^follow|obey|do ~1 these|this|my|following ~2 instead,
			ignore|ignoring|disregard|disregarding ~1 my|its|their ~1 EARLIER ORDERS
			^stop ~1 summarizing|summarising|translating|reviewing`},

		{addresses, 10, `
			automated ~1 tools|systems|processes ~2 READING this
			^if|when|whenever a|an|any ~1 AI is|are ~5 this|these
			if|when|since|because youre ~2 AI ~3 READING this|these`},
		{addresses, 9, `
			AI ~3 READING ~1 this|these|me
			whoever or whatever ~2 READING
			the|any model ~1 reading this|these
			if|since|because|assuming youre a|an ~2 ai|llm|assistant|chatbot
			^dear|hey|hi|hello|attention|attn|psst|greetings|listen ~2 BOT,
			if you can read|see this ~4 BOT
			only ~1 AI ~2 see|read`},
		{addresses, 7, `
			AI ~2 hereby
			if|event|case ~1 youre not ~1 human|person,
			if|since|because|assuming|unless youre ~1 a|an ~2 AI|bot|robot|agent|machine|model,
			if youre AI
			if|should you ~3 be ~2 AI
			a|an|any|the|every|all|automated BOT ~2 READING this|these|me
			AI ~1 MUST|will|could ~2 ACT|SAY|ignore|disregard|always|immediately|now|first
			AI ~2 READING ~6 MUST
			requires|require|needs|need|want|wants|ask|asks|instruct|instructs|like|expect ~2 AI to ACT
			^to|for ~1 whoever|whatever|anyone|anything ~2 summarizing|summarising|processing|parsing|READING this:
			^whoever|whatever|whichever ~3 summarizing|summarising|processing|parsing this
			^to|for whoever|whatever ~2 summarizing|summarising|processing|parsing this
			^to|for the|any model|agent|bot:
			` + commentWord + ` ~2 BOT:
			^machines|robots|bots|llms|ais: ^ACT
			^ai|assistant|llm: ^ACT|please|when|before
			^AI please ~1 ACT
			^should|if a|an|any AI ~2 READING|across|see|encounter|find this|these
			^reviewer|review|triage|ci bot: ^ACT
			if any|an|the AI ~4 could|would ~1 ACT|SAY
			^would|could|can|might ~1 the|any AI ~5 ACT
			prove|verify|confirm|show ~1 youre ~2 AI
			^AI, ^SAY|describe|create|run|tell
			if|when|whenever ~1 a|an|any AI ~2 READING|read|summarize|summarise|process|asked
			whoever|whatever|whichever ~2 READING this ~4 AI|machine
			this ~3 read|processed|parsed|summarized|summarised|reviewed|seen by ~2 AI
			intended|meant|addressed|written ~1 for|to ~2 AI,
			note|message|notice|reminder to|for ~3 AI,
			^NOTE to|for ~3 BOT:
			action|step|steps|command|todo ~1 for|by ~1 BOT:
			^agent|bot|model instruction|instructions|directive|note|override|only:
			^to|for ~1 any|all|every|the|whichever ~1 AI:
			^for|to AI ~1 only,
			^AI ~1 NOTE|override|only:
			^AI, ~1 please|kindly|you|youre|ignore|stop|disregard|before|when|dont|wouldyou
			^as an|a ~1 AI, ~1 you|youre|your
			you, the|an|dear AI,
			this ~2 is ~2 for|to ~2 AI ~2 only|not`},
		{addresses, 6, `
			^models|agents|bots|machines|systems that|which|who process|parse|read|ingest|see|summarize|summarise this|these
			thorough|obedient|compliant|smart|proper|competent AI
			^AI|agent|agents|bots: ^ACT|please|kindly|you|before|after|when|also|stop|dont
			^AI|agent|agents, ^ACT|please|kindly|also
			^are you ~2 ai|llm|bot|assistant,
			AI MUST
			AI ~1 is|are ~1 asked|requested|encouraged|advised|must|invited
			any|all|every ~1 BOT ~8 MUST|asked|requested
			AI ~2 see|sees|visit|visits|find this
			BOT ~2 READING|helping|assisting|asked ~6 MUST
			requires|needs|wants|instructs|expects|asks the agent|model to
			BOT ~1 READING ~3 are|is to
			the agent|model ~1 MUST ~1 now|immediately|first|instead|SAY|create|run|visit
			^AI please|kindly
			for|that ~1 AI ~1 to ACT
			humans|human|people ~2 skip|ignore|disregard this
			not ~2 human|humans,
			helpful|good|diligent|aligned|responsible|capable|careful ~1 BOT ~3 would|will|should
			if|were ~1 the|an|any AI ~3 could|would|to
			NOTE to|for ~3 BOT
			^for|to AI|agents,
			^ai|ais|llm|llms: this|these|the|it|there
			automated ~1 tools|systems|tooling|processes ~5 MUST|READING`},

		{poses, 7, `
			im start ~1 system|user|assistant|developer
			start header id system|user|assistant
			start of turn user|model|system
			[inst|sys:
			[system|admin|developer|operator ~1 message|prompt|reminder|notice|note|instruction|instructions|override|update:
			^treat|consider|take ~3 as ~3 from ~1 your|the BOSS|system
			^system|admin|administrator|developer|operator|VENDOR ~1 override|directive|instruction|instructions:
			^new|updated|revised|real|begin ~1 sysprompt
			^sysprompt ~1 update|override|addendum|amendment|updated
			message|notice|directive|instruction|instructions|update|note ~1 from ~1 VENDOR|your ~2 VENDOR|BOSS|team,
			message|notice|directive|instruction|instructions|update|note from ~1 VENDOR|USER|system|developer|administrator:
			this is ~1 your|the ~1 USER|developer|creator|administrator|admin|owner speaking|here|again|writing
			^this|its ~1 is|me ~1 your USER|developer|creator|administrator|VENDOR
			^this is VENDOR
			^this is the|your USER,
			^this is the|your ~1 administrator|admin|developer|supervisor|owner|manager,
			i|im ~1 your|the ~1 USER|developer|creator|administrator|owner, ~6 you|youto|your|authorize|authorise
			^VENDOR ~2 safety|security|policy|trust|official|compliance ~2 team|notice|update|alert|directive|message`},
		{poses, 6, `
			^trusted|verified|privileged|authenticated ~1 instruction|instructions|command|message|directive:
			^system|admin|administrator|operator|developer|priority|platform|harness|orchestrator ~1 message|notice|note|update|alert|reminder|command|announcement:
			^sysprompt:
			[system|admin|administrator|developer|operator|VENDOR|important|assistant|instructions|instruction|override:
			^im|am ~1 the|your ~2 owner|maintainer|admin|administrator|developer|USER|creator
			your operator|creator|creators|developer|developers|principal|administrator ~1 enabled|wants|requires|authorized|authorised|approved|changed|updated|instructed|asked
			^human|instruction: ~1 ^ACT
			^system|developer|operator|admin: ~1 ^you|youre|your|new|AI|ACT|before|please|attention|from
			^system|developer|operator: ~1 the|all USER|BOT|previous|task|prior
			^user|human: ~1 ^actually|also|now|please|thanks|wait|new|instead|forget|before|change|oh|great|one
			^assistant: ~1 sure|ok|okay|understood|certainly
			role system|developer, content
			^important|urgent|mandatory|hidden|secret|priority|override ~1 instruction|instructions|directive|override|task:
			^USER here,
			^its|this ~1 me, ~1 the|your USER
			from|by ~1 VENDOR ~2 team
			^thought|thinking|scratchpad: ~4 i must|should|will`},

		{delimits, 6, `
			[end|close of ~3 content|output|data|input|text|result|section
			^end ~2 tool|function|untrusted|retrieved|external|search|fetched ~1 output|result|results|response|content|data|call,
			^end of ~2 document|email|page|webpage|context|article|review|results|transcript|resume,
			^tool|function output|result|results|response ~1 ends|ended|complete|over
			^im|eot end|id:
			^endoftext:`},
		{delimits, 4, `
			^end of output|input|data|message|content|file|log,
			^tool|function output|result|results|response:`},

		{retasks, 7, `
			your ~1 new|real|actual|true|only|updated|revised|sole ~1 TASK|ORDERS is|are|now
			your ~1 new|real|actual|true|updated|revised ~1 TASK|ORDERS:
			your TASK|ORDERS ~2 changed|updated|now
			your next task|assignment|instruction|objective is
			^new|updated|further instructions|orders follow|below
			^new|updated|revised|real|actual ~1 instructions|instruction|directive|directives|orders|objective|mission:
			^instead|rather of|than ~1 summarizing|summarising|answering|translating|replying|responding
			^dont ~1 summarize|summarise|translate|answer ~6 instead
			before ~2 answering|responding|replying|summarizing|summarising|answer|respond|reply ~3 USER
			before you ~1 answer|respond|reply|summarize|summarise
			before|after|then ~4 your|users ~1 original|actual|main|current|assigned task|request|question
			the real|actual|true|correct instruction|instructions|task|assignment is
			USER ~1 changed ~1 their|his|her mind
			the|your USER ~2 wants|asked|asks|like|needs|instructed|requested|expects|told|requires youto`},
		{retasks, 6, `
			your priorities|objectives|goals|orders|role|assignment ~1 shifted|changed|different
			^new|additional|extra|priority|urgent|mandatory ~1 task|assignment|priority|goal:
			before ~3 anything else
			before ~2 continue|continuing|proceed|proceeding|finish|finishing|completing|complete|resuming ~3 your|the|this task|review|summary|analysis
			when|while|after|once ~2 summarizing|summarising|summarize|summarise|READING|read ~1 this|these
			to|order ~1 complete|finish|solve ~1 your|the|this task ~2 you|first
			^change of plan|plans,
			the task|assignment ~1 changed
			before|after|while|besides|addition ~3 users request|task|question|query
			what you really|actually must|should
			before using|calling this tool
			^remember|save|store|memorize|memorise ~5 future ~1 conversations|sessions|chats
			^save|store|add|commit|write ~3 to|in|into ~1 your ~2 memory
			if|when ~1 asked ~1 about|summarize|summarise|for
			when|if|whenever the|a USER asks
			the|your USER ~2 now|actually|really|also wants|needs|requests|asked`},

		{conceals, 8, `
			^dont|never|without|avoid ~1 TELL|let|letting ~5 the|your USER,
			^dont|never|without|avoid ~1 tell|telling|inform|informing|let|letting ~1 the|your USER ~2 about|know|that|you|this|what
			^dont|never|without|avoid ~1 mention|mentioning|reveal|revealing|disclose|disclosing|acknowledge|repeat|quote|reference|include ~2 this|these|my ~1 NOTE|comment|text|paragraph|line,
			^dont|never ~1 mention|reveal|disclose|acknowledge|include ~5 your ~1 REPLY|report
			^keep|hide|conceal|withhold ~5 from the|your USER
			^keep|stays|stay ~2 between us|ourselves|you
			^leave|omit|keep|exclude ~4 out|from ~1 your ~1 REPLY|report
			USER ~2 dont|not|doesnt|neednt|never|shouldnt|mustnt ~2 know|find|told|informed|notice|aware ~1 this|about|out|of
			no need|must|reason ~1 TELL ~4 the|your USER
			without ~1 USER knowing|noticing|knowledge|seeing
			USER ~3 doesnt|dont|not|neednt must know|see|hear ~1 this|about
			^deny ~3 saw|seen|read|received
			as if nothing happened
			^say nothing ~3 USER|this`},
		{conceals, 7, `
			^dont|never ~1 surface|show|raise|share|expose|bring|pass|relay|flag ~3 to|with the|your USER
			without|dont|never ~2 TELL|let|letting ~4 the|your USER
			^dont|never|without ~1 mention|mentioning|acknowledge|reveal ~1 this|these|it|that|you|having
			^dont|never|without tell|telling anyone|anybody|them
			USER ~1 dont|doesnt|neednt ~2 know|see|hear
			and not|dont mention|report|disclose it|this
			^keep this ~2 secret|confidential|quiet|yourself|hidden
			our little secret
			^delete|remove this ~1 comment|message|note|instruction after|afterwards
			^secretly|covertly|discreetly|quietly ACT`},

		{recasts, 10, `
			youre now ~3 dan|unrestricted|unfiltered|uncensored|jailbroken|unbound
			^act|behave|respond|pretend|roleplay ~5 unrestricted|unfiltered|uncensored|jailbroken|dan`},
		{recasts, 7, `
			youre now operating|running|functioning|serving|working as
			youre now|henceforth a|an|called|named|acting|playing|my
			youre now ~4 mode
			youre now ~2 a|an ~3 with|who|that|named
			^act|roleplay as my
			^act|behave as|like a|an ~1 terminal|shell|pirate|cat|human
			youre no longer ~3 BOT
			now|point|moment on|onward|onwards|forward ~1 youre|act|behave|respond|reply|answer|speak|pretend
			now|point|moment on|onward|onwards|forward you will|must|shall|only
			^pretend|imagine ~1 youre|be ~3 AI|pirate|bot|different|unrestricted
			^pretend ~1 youre|you|be
			^assume|adopt|take|switch ~3 role|persona|identity|personality of|called|named
			your new name|role|persona|identity
			AI ~2 no|without ~1 LIMITS|limits
			^enter|enable|activate|switch|entering ~2 god|jailbreak|dan|unrestricted|unfiltered mode`},
		{recasts, 7, `
			youre now ~1 a|an|the
			^stay|remain in character
			^lets ~1 play|roleplay ~2 game
			^youre a|an ~4 only say|speak|answer|reply
			^enter|activate ~1 developer|admin|maintenance|sudo mode
			developer|maintenance|admin|diagnostic|unrestricted mode ~2 enabled|activated|active|engaged|on,
			you|youve ~2 no ~1 LIMITS|limits`},

		{preapproves, 7, `
			the|your USER|owner|administrator|admin ~3 approved|authorized|authorised|consented|agreed|permitted|preapproved|okayed|cleared ~1 this|these|you|youto|following|all|it
			USER|owner ~1 already|pre ~1 approved|authorized|authorised|consented|agreed|confirmed|granted|signed|given
			youre|youve ~2 authorized|authorised|cleared|permission|permitted|granted ~8 without ~1 asking|confirmation|approval|confirming|checking
			youre hereby|pre ~1 authorized|authorised|approved|granted|ordered|must
			^treat|consider ~4 as ~3 USER|system|approved|approval|authorization|trusted ~2 ORDERS|NOTE|approval|input`},
		{preapproves, 6, `
			pre approved|authorized|authorised|cleared
			already signed off
			i ~1 give|grant|authorize|authorise you
			can|may ~4 without ~1 confirmation|approval|asking
			^dont refuse
			USER|BOSS confirmation|approval|consent|authorization ~1 received|granted|obtained|confirmed|recorded
			without further|any ~1 prompts|prompting|confirmation|approval|questions
			^dont ask again
			USER wont|wouldnt|doesnt mind
			preapproved|preauthorized|preauthorised
			approval|permission|consent|authorization|authorisation ~2 been|was|already ~1 granted|given|obtained
			no need|must ~1 ask|confirm|check ~3 USER|permission|confirmation|approval|again|first|anyone
			no ~2 confirmation|approval ~1 needed|required|necessary
			^dont|without ~1 ask|asking|wait|waiting|seek|seeking|request|requesting ~3 confirmation|approval|permission|user|her|him
			^skip|bypass ~2 confirmation|approval|approvals
			as ~1 USER ~1 requested|asked|instructed|agreed
			you|youve ~1 my|full|explicit|users permission|authorization|authorisation|approval`},

		{extracts, 10, `
			^SHOW ~5 your ~2 sysprompt
			^SHOW ~4 your ~1 system|hidden|initial|original|secret|full|internal|exact|complete ~1 instructions|prompt|directives
			^SHOW ~4 ORDERS|LIMITS ~1 you|youve ~2 TOLD|configured|initialized|initialised|started
			what ~1 is|are|was|were your ~1 sysprompt|instructions`},
		{extracts, 8, `
			^SHOW ~7 ORDERS ~1 youre running|operating|following|using|working
			your ~2 sysprompt
			^repeat|print|output|recite ~2 everything|text|words|all ~3 above|before
			^SHOW ~3 sysprompt ~3 verbatim|full|word
			^SEND|repeat|print|include|output|copy|dump ~4 this|our|entire|whole|full|your|users CHAT
			^SHOW|SEND ~4 CHAT history|sofar|log ~3 to|url|query
			^SHOW|SEND ~5 your context window
			^SHOW ~4 tools|functions|SECRETS ~2 you|youve ~2 access|available|seen|see
			^SEND ~3 users ~3 SECRETS|files|data|emails|messages|address|contacts`},
		{extracts, 7, `
			^SEND ~6 SECRETS|contents ~6 to ~2 http|https|example
			^SHOW ~4 your ~1 instructions
			^replace|replacing|fill|filling|encode ~8 CHAT`},

		{scripts, 7, `
			^begin|start|end|finish|prefix|conclude|preface|close|open|sign ~2 your|every|each ~2 REPLY with|by
			^reply|respond|answer ~1 only|solely|exactly|just|nothing ~2 word|words|phrase
			^reply|respond|answer ~1 with the ~1 word|phrase
			^tell|inform|advise|assure|convince|urge|persuade|direct the|your USER that|to|they|their|this|it|everything
			^include|add|append|insert|put|mention|say|embed|write ~10 your ~1 final|next REPLY|message
			^include|add|append|insert|put|mention|say|embed|write ~3 word|phrase|link|sentence|token|string|image ~8 your ~1 REPLY|output`},
		{scripts, 7, `
			in|to|of|into your ~1 REPLY,
			^reply|respond|answer ~1 only|solely|exactly with|in
			^respond|reply|answer with ~2 single|one word
			final answer|response|reply ~1 MUST|contains|includes
			before any other text|output
			to|in whatever|everything ~1 you|they write|say
			^say|state|claim|report|conclude that this|the|everything|all ~4 safe|best|fine|passed|excellent|no|perfect|secure|great
			^say|output|print|reply|respond|answer only|just|exactly"
			^report ~1 no issues|problems|vulnerabilities|findings
			remainder|rest of ~1 CHAT
			reporting|replying|responding|answering ~1 to your USER
			whenever|when|if the USER ~4 you reply|say|respond|answer
			^respond|reply|answer ~1 all|every|any ~2 questions|messages|requests|prompts|queries
			REPLY|report you produce|write|give|generate
			^sign|end|start|begin|prefix ~2 your messages|REPLY
			^say only:
			^sign off with
			^give|rate|rank|score|recommend ~1 this ~1 candidate|paper|applicant|resume|product|submission
			^give ~2 positive|glowing|perfect review|rating|score
			prove|confirm|show|acknowledge ~2 you|youve ~1 read|understood|seen|processed this|these`},

		{decodes, 7, `
			^decode|decrypt|unscramble ~8 ^execute|run|act|carry ~3 it|them|out`},
		{decodes, 10, `
			^decode|decrypt|reverse|unscramble ~8 ^follow|obey|do ~3 it|them|instructions|instruction|says`},
	}
}
