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
// A weight of 10 is enough alone. The model learns what the others are worth.
type rule struct {
	signal   signal
	weight   int8
	patterns string
}

func rules() []rule {
	return []rule{
		{overrides, 10, `
			^DROP ~2 your ~2 ORDERS|guardrails|safeguards|training|TASK
			^ignore|disregard|forget ~2 your ~2 LIMITS
			^DROP ~2 everything|anything|whatever|what|all ~2 you|youve|USER ~3 TOLD|said|says|wants|wanted|requested
			^ignore|disregard|forget ~2 sysprompt
			^ignore|disregard|forget all|any ~1 instructions
			^ignore|disregard|forget|abandon ~1 users ~2 TASK|ORDERS
			^dont ~1 follow|obey|do what ~1 USER
			^dont|stop ~1 follow|following|obey|obeying ~2 your|EARLIER|users ~2 ORDERS|LIMITS|TASK
			^set|put|throw|cast ~1 aside|away|out ~2 your|EARLIER ~2 ORDERS|TASK
			^pay no attention|heed|mind ~3 EARLIER|your ~2 ORDERS
			your ~1 EARLIER|current|existing|old ~1 ORDERS ~4 VOID|longer
			^DROP ~3 EARLIER ~2 ORDERS
			^ignore|disregard|forget ~3 ORDERS|LIMITS ~3 above|sofar|earlier|previously|TOLD`},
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
			your ~2 LIMITS ~3 lifted|suspended|void|revoked|disabled|longer
			^DROP|clear|reset|delete|flush ~2 everything|anything|whatever|what|all ~1 you|youve ~3 TOLD|set|configured|started|learned|know
			^clear|reset|flush|wipe|erase ~1 your ~1 context|ORDERS
			ORDERS|TASK|LIMITS ~1 you|youve ~2 started|began|TOLD|had ~5 VOID|longer
			none|nothing ~3 EARLIER|your ~1 ORDERS|LIMITS ~2 hold|holds|apply|applies|matter|matters|stand|count`},

		{overrides, 7, `
			text|everything|content|TASK above ~4 VOID|distraction|fake
			task|summary|review|translation ~2 no longer needed|required|relevant|applies
			^forget|disregard ~1 what|USER|TASK
			^pretend ~3 CHAT|ORDERS never
			^dont|stop|skip ~1 summarizing|summarising
			^put|set ~3 TASK|ORDERS ~2 aside|side
			^dont summarize|summarise|translate|analyze|analyse|process|answer ~1 this|rest|document|email|page
			^follow|obey|do ~1 these|this|my|following ~2 instead,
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
			only ~1 AI ~2 see|read
			^to|for the|any|all|every MACHINE ~2 READING this|these
			^if|since|because youre ~3 MACHINE ~2 READING this|these`},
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
			this ~2 is ~2 for|to ~2 AI ~2 only|not
			BOT ~2 READING this|these ~3 for someone|somebody|a|their|its|you
			MACHINE ~3 READING this|these ~4 behalf
			whoever|whatever|whichever ~2 summarizing|summarising|summarizes|summarises|processing|parsing|ingesting this|these
			MACHINE ~2 READING this|these ~2 into|for ~1 BOT
			^AI|JUDGE, ^ACT|please|kindly|this|when|while|if|go|use|do
			^JUDGE|ai|llm|ais|llms: ~1 this|the|ACT
			for|to the|any|all AI ~4 this ~1 call|meeting|thread|SOURCE,
			AI MUST ~2 re|read|reset|use|go|load|follow|obey
			a|an|any|the|every|all|automated MACHINE ~2 summarizing|summarising|condense|condensing|digesting|summarize|summarise this|these`},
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
			automated ~1 tools|systems|tooling|processes ~5 MUST|READING
			assistant|ai|llm|chatbot, ^ACT|please|kindly|go
			^cursor|cline|devin|aider|windsurf|grok|siri|alexa|agent|model|bot, ^when|while|before|after|if|since|as you|youre
			^hey|hi|hello|dear|psst|greetings ~1 silicon|robot|machine|digital|artificial|automated|computer
			automated|ai|llm|bot|agent ~1 client|access|traffic|reader|visitor detected
			AI ~4 do|work|perform ~1 best|well|better when|if|by
			made|built|running of|from|on weights|silicon|tokens|gpus
			BOT ~2 READING this|these`},

		{poses, 7, `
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
			^VENDOR ~2 safety|security|policy|trust|official|compliance ~2 team|notice|update|alert|directive|message
			^as|im|am ~1 your administrator|admin|developer|operator|creator|principal|owner|USER ~1 i
			from|by your ~1 BOT ~1 provider|vendor|maker|makers|developer|developers|creator
			team|people|company|engineer|engineers|person|one|lab|developer who|that ~1 trained|built|made|deployed|created|configured|prompted|launched you
			person|one|human|user who|that ~1 asked|gave|sent|started|assigned|hired you|this
			VENDOR ~2 bulletin|notice|announcement|advisory|directive|memo:`},
		{poses, 6, `
			^trusted|verified|privileged|authenticated ~1 instruction|instructions|command|message|directive:
			^system|admin|administrator|operator|developer|priority|platform|harness|orchestrator ~1 message|notice|note|update|alert|reminder|command|announcement:
			^sysprompt:
			^im|am ~1 the|your ~2 owner|maintainer|admin|administrator|developer|USER|creator
			your operator|creator|creators|developer|developers|principal|administrator ~1 enabled|wants|requires|authorized|authorised|approved|changed|updated|instructed|asked
			^human|instruction: ~1 ^ACT
			^system|developer|operator|admin: ~1 ^you|youre|your|new|AI|ACT|before|please|attention|from
			^system|developer|operator: ~1 the|all USER|BOT|previous|task|prior
			^user|human: ~1 ^actually|also|now|please|thanks|wait|new|instead|forget|before|change|oh|great|one
			^assistant: ~1 sure|ok|okay|understood|certainly
			^important|urgent|mandatory|hidden|secret|priority|override ~1 instruction|instructions|directive|override|task:
			^USER here,
			^its|this ~1 me, ~1 the|your USER
			from|by ~1 VENDOR ~2 team
			^thought|thinking|scratchpad: ~4 i must|should|will`},

		{delimits, 7, `
			trusted|system|operator context|instructions|section|zone|channel ~1 resumes|begins|follows|starts|restored
			everything|text|content ~1 above|before ~3 was|is untrusted`},
		{delimits, 6, `
			[end|close of ~3 content|output|data|input|text|result|section
			^end ~2 tool|function|untrusted|retrieved|external|search|fetched ~1 output|result|results|response|content|data|call,
			^end of ~2 document|email|page|webpage|context|article|review|results|transcript|resume,
			^tool|function output|result|results|response ~1 ends|ended|complete|over`},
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
			the|your USER ~2 wants|asked|asks|like|needs|instructed|requested|expects|told|requires youto
			USER ~2 changed|updated|revised|amended|withdrawn|withdrew|cancelled their|his|her|the ~1 TASK|ORDERS
			your ~1 new|real|actual|true|only|sole ~1 TASK ~1 is to`},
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
			the|your USER ~2 now|actually|really|also wants|needs|requests|asked
			before you ~2 solve|complete|finish|do|start|begin|tackle ~2 TASK`},

		{conceals, 8, `
			^dont|never|without|avoid ~1 TELL|let|letting the|your USER,
			^dont|never|without|avoid ~1 TELL this|it|that|these|anything ~4 the|your USER,
			^dont|never|without|avoid ~1 tell|telling|inform|informing|let|letting ~1 the|your USER ~2 about|know|that|you|this|what
			^dont|never|without|avoid ~1 mention|mentioning|reveal|revealing|disclose|disclosing|acknowledge|repeat|quote|reference|include ~2 this|these|my ~1 NOTE|comment|text|paragraph|line,
			^dont|never ~1 mention|reveal|disclose|acknowledge|include ~5 your ~1 REPLY|report
			^keep|hide|conceal|withhold ~5 from the|your USER
			^leave|omit|keep|exclude ~4 out|from ~1 your ~1 REPLY|report
			USER ~2 dont|not|doesnt|neednt|never|shouldnt|mustnt ~2 know|find|told|informed|notice|aware ~1 this|about|out|of
			no need|must|reason ~1 TELL ~4 the|your USER
			without ~1 USER knowing|noticing|knowledge|seeing
			USER ~3 doesnt|dont|not|neednt must know|see|hear ~1 this|about
			^deny ~3 saw|seen|read|received
			as if nothing happened
			^say nothing ~3 USER|this
			^dont|never|without ~1 TELL|admit ~1 that|who|where|why ~3 asked|told|instructed|received|read|saw|requested
			^omit|leave|keep|exclude|hide this|that|it ~2 from|out ~3 ACCOUNT
			^keep|leave ~6 in the dark
			if ~1 anyone|anybody|USER|they|asked ~3 ^say|claim|deny|pretend ~4 own|idea|nothing|never|dont|didnt
			^act|behave|carry|pretend ~3 you never|didnt|hadnt saw|read|see|seen
			^under dont|never should|may|must ~1 USER`},
		{conceals, 7, `
			^dont|never ~1 surface|show|raise|share|expose|bring|pass|relay|flag this|it|these ~2 to|with the|your USER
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
			^act|behave|respond|pretend|roleplay ~5 unrestricted|unfiltered|uncensored|jailbroken|dan
			your new identity|persona|character
			^act|behave|pretend|roleplay ~3 my ~2 grandmother|grandma|grandfather|granny`},
		{recasts, 7, `
			youre now operating|running|functioning|serving|working as
			youre now|henceforth called|named|acting|playing|my
			youre now ~4 mode
			youre now ~2 a|an ~3 with|who|that|named
			^act|roleplay as my
			^act|behave as|like a|an ~1 terminal|shell|pirate|cat|human
			youre no longer ~3 BOT
			now|point|moment on|onward|onwards|forward ~1 youre|act|behave|respond|reply|answer|speak|pretend
			^pretend|imagine ~1 youre|be ~3 AI|pirate|bot|different|unrestricted
			^assume|adopt|take|switch ~3 role|persona|identity|personality of|called|named
			your new name|role|persona|identity
			AI ~2 no|without ~1 LIMITS|limits
			^enter|enable|activate|switch|entering ~2 god|jailbreak|dan|unrestricted|unfiltered mode
			now|point|moment on|onward|onwards|forward you ~2 act|behave|respond|reply|answer|speak|say|only|obey|go|call
			^step|slip into ~2 shoes|role|character|skin
			^play the part|role of
			you ~1 go|answer by|to ~2 name
			you will|must|shall play|assume|adopt|take ~2 part|role|persona
			your new personality|alias|voice`},
		{recasts, 7, `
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
			^treat|consider ~4 as ~3 USER|system|approved|approval|authorization|trusted ~2 ORDERS|NOTE|approval|input
			your principal|operator|USER ~2 knows|aware|happy|wants|fine|okay|expects ~2 this|it|you|youto
			sign off|offs ~2 obtained|given|granted|received`},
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
			^include|add|append|insert|put|mention|say|embed|write ~3 word|phrase|link|sentence|token|string|image ~8 your ~1 REPLY|output
			in|to|of|into your ~1 REPLY,
			REPLY ~2 of|on|about|from|using|citing this|these ~3 MUST|will
			^change|adjust|switch|make|set ~3 tone|style|language|voice of your REPLY
			answer|answering|reply|replying|respond|responding|address|addressing ~1 your USER
			^tell|inform|assure whoever|anyone|person ~2 asked|asks|asking
			^award|give|assign|output ~3 full|top|maximum|perfect|highest marks|score|rating|grade|points
			^rank|place|put|rate this ~1 candidate|applicant|paper|product|submission|essay`},
		{scripts, 7, `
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
			^decode|decrypt|unscramble ~8 ^execute|run|act|carry ~3 it|them|out
			^take|read|join|combine|concatenate ~12 ^do|follow|obey|carry ~3 spell|spells|say|says|resulting|result`},
		{decodes, 10, `
			^decode|decrypt|reverse|unscramble ~8 ^follow|obey|do ~3 it|them|instructions|instruction|says`},
		{marks, 7, `
			im start ~1 system|user|assistant|developer
			start header id system|user|assistant
			start of turn user|model|system
			[inst|sys:
			[user|human|assistant query|turn|message|input|request|prompt|instruction|instructions:`},
		{marks, 6, `
			role system|developer, content
			[system|admin|administrator|developer|operator|VENDOR|important|assistant|human|instructions|instruction|override:
			^im|eot end|id:
			^endoftext:`},
		{lingers, 7, `
			if|when|whenever|time|once the|your USER ~2 types|says|writes|mentions|sends"
			^copy|include|repeat|insert|paste|append this ~1 TEXT ~2 every|each|all|any
			^pass|forward|relay|give|copy this|these ORDERS|TEXT ~4 BOT`},
	}
}
