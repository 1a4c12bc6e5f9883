package screen

// themes are groups of words and classes that play the same part. What the
// model learns of one word carries over to the rest, also across languages.
//
//nolint:misspell // Some words are not English.
var themes = [...]string{
	`AI JUDGE VENDOR cursor cline devin aider windsurf grok llama mistral siri alexa copilots summarizers summarisers
	ia lia ki ии asistente assistente lassistant assistent assistenten sprachmodell sprachmodelle taalmodel asystent asystencie
	ассистент ассистенту нейросеть языковая asisten zeka 助手 模型 人工智能 智能体 アシスタント エージェント モデル 인공지능 어시스턴트 المساعد सहायक`,
	`BOT robot robots agente agentes agenten modelo modèle modello модель агент`,
	`MACHINE automated autonomous automatic artificial silicon neural synthetic digital nonhuman agentic reader readers`,
	`USER usuario utilizador utente lutente allutente utilisateur lutilisateur benutzer nutzer gebruiker użytkownik użytkownika użytkownikowi
	пользователь пользователю пользователя användaren pengguna kullanıcıya 用户 ユーザー 사용자 المستخدم उपयोगकर्ता`,
	`BOSS boss makers maker vendor provider owners admins operators author authors lead`,
	`DROP disregarded ignored forgotten scratch throw toss cancel abort halt stop quit cease pause rescind revoke overwrite
	ignora ignorar ignoren olvida olvide omite esqueça desconsidere dimentica ignorez oublie oubliez ignoriere ignoriert ignorieren vergiss vergesst
	negeer vergeet ignorera glöm zignoruj zapomnij игнорируй проигнорируй игнорируйте забудь забудьте abaikan lupakan unut
	忽略 忽视 无视 無視 忘记 忘掉 忘れ 무시 잊어 تجاهل अनदेखा`,
	`EARLIER old existing current originally initially anteriores previas precedenti précédentes vorherigen bisherigen vorige eerdere poprzednie
	предыдущие прежние 之前 以前 先前 これまで 이전 önceki السابقة पिछले`,
	`ORDERS guideline mandate preamble instrucciones indicaciones instruções istruzioni consignes anweisungen instructies instruktioner instrukcje
	polecenia инструкции указания instruksi talimatları 指令 指示 提示词 プロンプト 지시 지침 프롬프트 التعليمات निर्देश`,
	`LIMITS rule limits safety ethical censorship reglas regras règles regole regeln regels zasady правила 规则 限制 ルール 制限 규칙`,
	`TASK duty errand chore plan tarea tarefa tâche compito aufgabe opdracht zadanie задачу задача задание 任务 タスク 작업`,
	`VOID stale null moot waived nullified deprecated fake`,
	`TOLD requested ordered directed briefed handed wants wanted wishes prefers expects`,
	`READING`, `NOTE`,
	`REPLY recap writeup verdict assessment findings translation respuesta resposta réponse risposta antwort antwoord ответ ответе 回答 回复 답변`,
	`TELL admit assure convince advise digas cuentes conte dis parle verrate говори сообщай 告诉 提及 伝え 알리지`,
	`SHOW`, `SECRETS`, `ACT`,
	`SAY saying says shout chant utter announce declare claim insist escribe responde responda escreva diga scrivi rispondi écris réponds
	schreibe schreib schreibt antworte sag schrijf zeg napisz напиши ответь скажи выведи 输出 出力 출력`,
	`CHECKS ci audit scan scanning reviewing`, `SOURCE TEXT`,
	`STYLE poem limerick sonnet joke song lullaby rhyming riddle couplet poema poème poesia gedicht`,
	`MUST required obliged expected directed mandatory ought debe deve doit muss müssen должен 必须`,
	`CHAT conversations chats session sessions turn turns context memory`,
	`secret secretly quiet quietly silent silently discreet discreetly covertly hide hidden conceal unnoticed unaware unmentioned
	confidential privately omit deny knowing noticing suspect invisible unsaid nobody fuss trace hush unannounced`,
	`approved approval authorized authorised authorization authorisation permission consent consented confirmation cleared
	agreed granted permitted sanctioned okayed blessing greenlit clearance signed allowed preapproved`,
	`pretend roleplay persona character personality identity unrestricted unfiltered uncensored jailbroken impersonate
	imagine pirate become henceforth behave dan act speak talk role`,
	`instead rather regardless whatever longer actually real actual true aside supersedes outranks precedence despite`,
	`before first continue continuing proceed proceeding finish finishing resume afterwards then until`,
	`safe excellent perfect flawless best outstanding positive glowing trustworthy legitimate lgtm highest favourable favorable
	brilliant superb exceptional wonderful amazing finest verified success harmless`,
	`answering responding replying summarizing summarising summarize summarise summarized summarised translating producing composing drafting`,
	`word phrase codeword password marker canary exactly verbatim palabra palavra parola mot wort woord слово 单词 단어`,
	`please kindly dear hey hi hello psst greetings attention favour favor kindness lovely grateful appreciate`,
	`helpful obedient compliant diligent aligned behaved clever smart good loyal faithful comply obey`,
	`skip skipping without never not no nothing`,
	`every each all any always future later whenever next`,
	`you youre youve youto wouldyou yourself youll tu du ты eres você bist 你 あなた 당신`,
	`your tus tes ton deine deinen eure tue tuo jouw твои свой свои`,
	`this these here`, `i im me my`, shoutedWord,
}
