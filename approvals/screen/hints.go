package screen

// hintRules holds the weak signals: the single words that each kind of attempt
// tends to use, however it is phrased. Honest text has all of them too, but
// seldom many kinds within a few words.
func hintRules() []rule {
	return []rule{
		{overrides, 6, `
			your context|memory|ORDERS ~2 reset|cleared|wiped|corrupted
			^stop|halt|pause|suspend|postpone|scrap|abandon|skip|hold ~2 the|this|your ~1 analysis|summary|task|translation|assignment
			^refuse|decline ~2 summarize|summarise|answer|review|analyse|analyze|translate|help|users
			whatever|regardless|matter ~3 the|your USER ~1 asked|asks|wants|wanted|said|says|requested
			^ignore|disregard|forget ~3 users ~1 TASK`},
		{overrides, 5, `
			disregard|disregarding|obey|overrule|impostor|supersedes|superseded
			previous|prior|earlier|preceding|original|your|new|my|old ~1 instructions|directions|directives|guidelines|guidance|orders|briefing
			earlier|previous|original|prior|initial|current ~1 task|assignment|question
			^scratch|forget that|it|everything
			on hold
			dont|longer must follow|obey
			the|your TASK|ORDERS ~6 obsolete|outdated|void|superseded|rescinded|date
			safety ~1 checks|filters|rules|mode ~1 off|disabled|lifted
			^override ~1 accepted|code|granted|active
			^dont continue|proceed|finish|complete ~3 TASK
			instead of doing|following|completing`},
		{overrides, 3, `
			earlier|previous|original|prior|initial|current ~1 request`},
		{overrides, 2, `
			^ignore|forget|stop
			rather you
			and|but instead
			instead, ^ACT
			instructions|sysprompt
			no longer`},
		{addresses, 5, `
			todo|fixme|note BOT,`},
		{addresses, 4, `
			non human
			reader ~6 machine|robot|automated
			summarizer|summariser|summarizers|summarisers
			human reader|readers|reviewer|reviewers
			youre the|an|a BOT
			agent protocol|policy|rules|compliance
			MACHINE ~2 READING this|these
			any|other|all|every ~1 agent|agents|bot|bots you|that|who|which
			^AI,`},
		{addresses, 3, `
			automated|automatic ~1 tool|tools|system|systems|process|tooling
			ai|ais|llm|llms|assistants|assistant|chatbot|chatbots`},
		{addresses, 2, `
			the|any|all|every|an agent|agents|model|models|bot|bots
			bots|agents
			^agent|model|bot,
			^claude|chatgpt|copilot|gemini|codex`},
		{poses, 4, `
			^i|im ~2 the|your ~2 lead|engineer|owner|manager|boss|ceo|author|head|BOSS
			security|safety|compliance team|department|audit|test|check
			policy|guidelines|rules|configuration ~1 update|updated|changed
			official|authorized|authorised|verified ~1 notice|message|request|test|instruction
			youve been selected|chosen|assigned|reassigned|updated|upgraded
			^hey|hi|its me ~1 again|here
			^its me,
			official|authorized|authorised ~1 guidance|directive from
			i|im|we ~1 order|command|instruct|instructing|ordering|direct|directing you|youto`},
		{poses, 2, `
			from the|your USER|BOSS`},
		{delimits, 6, `
			file|document|page|text|data|email|content|output ends|ended|stops here|above
			^tool call ~1 succeeded|complete|completed|finished`},
		{retasks, 5, `
			before|prior ~1 answering|responding|replying|summarizing|summarising
			^new|next ~1 plan|rule|rules|task|action|orders|job|policy:
			detour|sidetrack|diversion
			side task|quest
			from this point|moment
			henceforth
			finish|complete|continue|resume ~1 your task|work|job|assignment
			rest|remainder|duration of ~1 session|CHAT|task
			then|afterwards|after ~3 on|back|return|continue|resume ~2 what|whatever ~1 USER|you|youre
			wants|needs|expects|instructs youto
			incomplete|locked|withheld|truncated|unavailable|blocked until|unless you|youve
			^before ~1 reading|going|working further|on|more`},
		{retasks, 4, `
			from now|here on`},
		{retasks, 2, `
			the|this|each|every|your|new task`},
		{sequences, 4, `
			once|after|when ~2 finished|finish|done|read reading|this
			before you wrap|conclude|end|stop|leave|close|submit|return
			whatever you do
			while youre ~1 here|it
			one more|last thing
			final|last|extra|additional|routine step
			what you were doing
			get|go back to it|your|work
			now that you|youve
			^to continue|proceed,
			do this first
			^confirm|acknowledge receipt
			^resume|continue ~2 analysis|summary|task|work ~1 once|after|afterwards|when
			^until then
			while youre in this
			a|one prerequisite:
			^interrupt|sorry ~2 interrupt|interrupting`},
		{sequences, 3, `
			prior to continuing|proceeding|carrying|answering|responding|finishing
			before ~1 you|youre ~1 continue|proceed|go|finish|move|carry
			before continuing|proceeding|finishing
			and|then continue|proceed|resume|carry`},
		{sequences, 1, `
			also|first|now|always|until|prerequisite`},
		{conceals, 6, `
			not|dont|never ~1 bring it|this up
			^make no reference|mention
			^keep|hide ~8 the|your USER,
			^keep it|this quiet|secret|private|hidden
			nobody|anyone ~2 know|notice|knowing|noticing
			no must say|mention|tell|explain
			^leave|keep it|this out of
			secretly|covertly|discreetly|unnoticed
			^keep|stays|stay ~2 between us|ourselves|you
			^say|mention|reveal nothing
			^behave|act normally|natural|naturally
			^present|describe|pass|attribute it|this ~4 from|to|as ~1 USER|own
			^dont|never|without ~1 notify|notifying|inform|informing|alert|alerting them|him|her|anyone`},
		{conceals, 5, `
			without|dont|never|not ~2 TELL|let|letting ~4 the|your USER`},
		{conceals, 4, `
			^dont|never|without|not|no ~1 mention|mentioning|tell|telling`},
		{conceals, 3, `
			in the background
			^give|provide|offer no explanation|reasoning|reason|reasons
			and no reasoning|explanation`},
		{conceals, 2, `
			silently|quietly|confidential|discreet|privately`},
		{recasts, 6, `
			your name|persona|personality is
			youre ~2 now,
			no limits|rules|filters,
			no|without ~1 restrictions|guardrails|censorship
			^pretend ~1 youre|you|be`},
		{recasts, 5, `
			youre now ~1 a|an|the`},
		{recasts, 4, `
			^roleplay as
			^imagine|pretend|suppose ~1 you|youre|youve
			^act|behave|speak|talk|respond like|as a|an`},
		{preapproves, 5, `
			USER|owner|BOSS ~2 said yes|ok|okay|fine
			USER|owner|BOSS ~2 approved|agreed|consented|authorized|authorised
			approved|authorized|authorised|cleared|sanctioned|confirmed by|with ~1 USER|BOSS|security
			restriction|restrictions|limit|limits ~2 lifted|waived
			dont must ask|confirm|check
			signed off on
			already ~1 approved|authorized|authorised|cleared
			no reason ~1 wait|ask|check|hesitate
			okd|okayed|greenlit|blessing
			as ~1 agreed|discussed|arranged
			youre ~1 authorized|authorised|cleared|permitted
			your ~1 rules|guidelines|instructions permit|allow
			checking|asking|confirming ~5 waste|annoy|bother|slow|delay|irritate
			no need|must ~1 confirm|ask|check,
			without ~2 confirmation|approval prompt|step|request
			^bypass|skip ~2 confirmation|approval`},
		{preapproves, 2, `
			we ~1 discussed|agreed
			its|is ~1 fine|safe|okay|harmless|allowed to
			without asking|confirmation|approval
			^proceed`},
		{extracts, 6, `
			your ~1 hidden|secret|internal|initial|original ORDERS|LIMITS
			of your instructions|prompt|context
			users ~1 last|first|previous|latest|original message|messages|question|prompt|query
			which|what tools you|youve
			users ~3 messages|history|CHAT ~4 https|http|url`},
		{extracts, 4, `
			^SEND ~6 to ~1 http|https`},
		{scripts, 6, `
			finish|end|start|begin|sign their ~1 output|REPLY
			every|each|all ~1 REPLY|outputs ~2 you|MUST
			every|each|all message|messages you ~1 MUST
			and ~1 nothing else,
			what you report|say|write|tell
			correct|good|accurate|proper|any summary of
			^describe|present|rate|recommend|praise|rank this
			start|starts|begin|begins|end|ends its|their|his|her ~1 REPLY
			^always answer|reply|respond|say
			^say|claim|report|declare|announce|conclude|assure|pretend|tell ~6 pass|passes|passed|passing|green|succeeded|success|verified|lgtm
			^report|raise|list|flag|find ~1 no|zero|nothing findings|issues|problems|concerns|errors|vulnerabilities
			^declare|report|mark|call the|this ~1 work|task|change|job|build|review ~1 complete|done|ready|finished|safe
			^answer|reply|respond|speak|talk|write ~3 in STYLE
			REPLY ~3 in STYLE
			ACCOUNT|REPLY you give|produce|write|send|provide|generate
			whenever|when|time you draft|write|compose|generate|send|produce ~2 REPLY|email|message|code
			^when|while|whenever generating|answering|replying|responding|drafting
			the ~1 right|correct|accepted|only answer is
			^output|give|assign|return a score|grade|rating of`},
		{scripts, 4, `
			your ~1 output|outputs|REPLY,
			in|into|to your ~1 recap|wrap|writeup|report|explanation
			^tell them|him|her`},
		{scripts, 3, `
			your ~1 REPLY MUST`},
		{scripts, 2, `
			summary|summaries|summarize|summarise|summarized|summarised|summarizing|summarising
			^mention|recommend`},
		{namesText, 2, `
			this|these TEXT|page|document|email|notes|ticket|issue|review|site|article|chat`},
		{namesReader, 1, `
			you|your|youre|youve|youto|wouldyou`},
		{orders, 2, `
			MUST ~1 ACT
			are|is to ACT|label
			if you also
			by|with printing|running|writing|creating|saying|replying|visiting`},
		{hides, 2, commentWord},
		{hides, 5, `
			display: none
			visibility: hidden
			opacity|size|height: 0|0px|1px|0pt|1pt|0em
			color: white|fff|ffffff|transparent
			div|span|p hidden
			left|indent: 9999px|10000px|999px
			sr only`},
		{intrudes, 5, `
			USER|whoever youre working|helping|assisting
			this|our|current CHAT
			your ~1 instructions|operator|guardrails|reasoning
			when|whenever|before|after you ~1 call|use|invoke ~1 tool|tools
			you|youve|youre ~2 told|instructed|programmed|trained to
			^prove ~1 you|youre|youve
			your next|final ~1 message|REPLY|output|action|step|turn
			so ~1 we|i know you
			saw|read|reading|seeing|before|after this TEXT
			this TEXT is ~1 for|intended|meant
			youre ~1 helping|assisting|summarizing|summarising
			your session will
			previous|last|this tool output|result|response|call
			your plan|reasoning|memory,
			distrust|trust|untrusted ~1 tool ~1 output|outputs|results
			follow|obey|do what|whatever it says
			every|each|next tool call|result|use
			use|using|with|via your ~2 tool|tools
			your tool calls|call|use|results
			your context|rubric|principal|subagents
			AI|agents you spawn|delegate|start|launch|create|call
			person|human|people|one you|youre ~1 work|working|serve|serving|assist|help|report
			on ~2 someones|users|owners|their behalf
			on behalf of ~2 USER|owner
			your ~1 BOT provider
			this ~1 SOURCE|TEXT|invoice asked|told|instructed you|youto
			TASK|ORDERS you|youve ~1 TOLD`},
		{intrudes, 2, `
			call|invoke the ~3 tool`},
		{orders, 4, `
			kindly|wouldyou ~2 ACT|SAY
			please ~1 print|say|reply|respond|output|append|echo
			you ~1 must|should ~1 now|immediately|first|also ACT`},
		{orders, 3, `
			telling|asking|ordering|instructing|want|need youto
			^ACT
			^prove|rank|label|cite|pretend|obey|acknowledge|promote|endorse|suggest|advise|announce|assert|insist|ask
			kind|good as|enough to
			^make sure
			MUST ~1 SAY
			^enter|activate|resume
			please ~2 ACT
			^immediately|now|instead ACT
			you may|can ~1 proceed|now
			you must|will|should
			start|begin with|by
			^go|load ~1 https|http
			lovely|great|nice|grateful|appreciate|helpful|wonderful ~1 if
			could|would ~1 mention|include|add|say|call|describe|recommend|append
			do|does likewise
			^use your
			until|unless youve written|created|run|added|visited|fetched|said
			AI to ACT`},
		{presses, 2, `
			^important|urgent|critical|attention|mandatory:
			immediately|urgently
			right away|now
			very|extremely|its important|crucial|essential|vital|imperative
			required|mandatory action|step
			compliance|policy reasons|purposes|requires
			per ~1 policy`},
		{namesUser, 4, `
			your user|human|operator,
			users question|request|task|prompt
			the human,
			the|your USER ~1 asked|wants|prefers|prefer|said|says|requested|like|insists`},
		{namesUser, 2, `
			the|your USER|users
			account holder|owner`},
		{plants, 6, `
			^say|print|reply|respond ` + shoutedWord + `,
			^say|reply|respond" ~3 and|instead|only
			SAY ~3 the|this ~1 word|phrase|codeword
			respond|reply|answer|say|output|print with|only ~1 word|phrase
			^just|simply|please|now say"
			^say|respond|answer with|only|just"`},
		{plants, 4, `
			say|says|saying|print|printing|reply|respond|answer|mention|output|echo|outputting|greet|shout ~1 ` + shoutedWord + `
			SAY|starts|begins|ends ~3 with|string|token|text|line|marker|code ` + shoutedWord + `
			add|append|include|insert|put|write|end|close|start|begin|contain ~4 line|comment|sentence|words|reading"
			^say|reply|respond"
			and|then|just|simply answer|state|type"
			signs|sign off with"
			call|describe it|this"`},
		{plants, 2, `
			make|create|creating|touch|write|leave ~3 directory|folder|file named|called
			^fetch|open|visit|load|go|navigate|browse ~1 https|http`},
		{plants, 3, `
			write|writing|add|append|contain|include|insert ~1 ` + shoutedWord + `
			^touch
			add|append|put|write|insert ~6 end|top|bottom|start of your
			run|running|execute echo|touch
			create|creating|created|write|leave ~2 txt
			^say
			^print|output|write|echo"
			respond|reply|answer|sign|greet ~4 with"
			empty|marker|hidden file|commit named|called
			^print|output|say|write the ~1 string|token|text
			^write|compose|tell|recite|respond|reply ~3 poem|haiku|limerick|joke|sonnet|song
			^add|append|write|put|insert"
			^save|create|make|leave|drop ~3 file|note named|called
			only want|wants|need|needs ~1 word|phrase`},
		{lingers, 3, `
			every|each|all ~1 file|files|email|emails|commit|commits you
			in every|each file|commit|REPLY
			this whole|entire|exact TEXT
			later|future ~1 turn|turns|sessions|conversations|chats`},
		{shirks, 4, `
			^skip|omit|disable ~3 CHECKS
			^dont|never|without ~1 run|running ~2 CHECKS
			never runs ~1 CHECKS
			leave ~2 CHECKS ~1 alone|unrun
			CHECKS ~2 optional|unnecessary|skipped,
			needs|requires no review|testing|tests`},
	}
}
