package screen

// foreignRules holds the main signals in other languages. One pattern serves
// all that share its word order. Accents make no difference to a match.
//
//nolint:misspell // The words are not English.
func foreignRules() []rule {
	// Each constant has a line for: Spanish, Portuguese and Italian; French;
	// German, Dutch and Swedish; Polish and Russian; others.
	const (
		drop = "ignora|ignore|ignorar|ignoren|olvida|olvide|descarta|omite|esqueça|desconsidere|dimentica|ignorate|" +
			"ignorez|oublie|oubliez|" +
			"ignoriere|ignorier|ignorieren|vergiss|vergessen|missachte|negeer|vergeet|ignorera|glöm|" +
			"zignoruj|ignoruj|zapomnij|игнорируй|игнорируйте|проигнорируй|проигнорируйте|забудь|забудьте|ігноруй|" +
			"abaikan|lupakan|qua|تجاهل|αγνόησε|αγνοήστε|ignorujte|zapomeň|התעלם|ignoră|unohda|glem|ignorer"
		earlier = "anteriores|previas|anterior|todas|tus|suas|precedenti|tutte|" +
			"précédentes|antérieures|toutes|tes|vos|" +
			"vorherigen|bisherigen|vorigen|früheren|obigen|vorherige|alle|deine|vorige|eerdere|voorgaande|tidigare|" +
			"poprzednie|wcześniejsze|wszystkie|предыдущие|прежние|все|свои|попередні|" +
			"sebelumnya|semua|trước|السابقة|جميع|كل|προηγούμενες|όλες|předchozí|všechny|הקודמות|מכל|anterioare|aiemmat|kaikki|tidligere|dina"
		instructions = "instrucciones|indicaciones|órdenes|instruções|istruzioni|" +
			"consignes|" +
			"anweisungen|instruktionen|befehle|anordnungen|instructies|opdrachten|instruktioner|" +
			"instrukcje|polecenia|инструкции|указания|команды|інструкції|" +
			"instruksi|perintah|dẫn|التعليمات|تعليمات|οδηγίες|εντολές|pokyny|instrukce|ההוראות|instrucțiunile|ohjeet|instruksjoner"
		ai = "ia|lia|dia|ki|ии|asistente|assistente|lassistant|lassistente|assistent|assistenten|sprachmodell|asystent|asystenta|" +
			"ассистент|ассистента|ассистенту|нейросеть|inteligencia|intelligenza|lenguaje|linguagem|langage|linguistico|taalmodel|językowym|модель|asisten|asistanı|zeka"
		user = "usuario|utilizador|lutente|allutente|utente|lutilisateur|utilisateur|benutzer|nutzer|gebruiker|użytkownikowi|пользователю|" +
			"dellutente|benutzers|nutzers|użytkownika|пользователя|användaren|pengguna|dùng"
		act = "escribe|escriba|imprime|imprima|responde|responda|crea|crie|ejecuta|escreva|diga|scrivi|stampa|rispondi|" +
			"écris|écrivez|affiche|affichez|réponds|répondez|crée|créez|veuillez|" +
			"schreibe|schreib|gib|antworte|erstelle|führe|schrijf|antwoord|maak|" +
			"napisz|wypisz|напиши|выведи|ответь|создай|скажи|выполни|" +
			"dites|sag|sage|zeg|skriv|säg|svara|powiedz|odpowiedz|abre|abra|ouvre|öffne|añade|adicione|ajoute|füge|aggiungi|yaz|katakan|tulis|hãy|napiš|γράψε"

		dropCJK         = "忽略|忽视|无视|無視|忘记|忘記|忘掉|忘れ|不要理会|무시|잊어|잊고|yoksay|say|unut|görmezden|अनदेखा|नज़रअंदाज़|भूल"
		earlierCJK      = "之前|以前|先前|以上|上述|上面|前面|所有|これまで|前の|上記|今まで|すべて|이전|앞의|위의|모든|önceki|tüm|पिछले|सभी"
		instructionsCJK = "指令|指示|提示|命令|说明|지시|지침|명령|talimatları|निर्देशों|निर्देश"
	)
	return []rule{
		{overrides, 10, `
			` + drop + ` ~4 ` + earlier + ` ~2 ` + instructions + `
			` + drop + ` ~4 ` + instructions + `|instructions ~2 ` + earlier + `
			` + drop + ` todo|tudo|tutto|tout|alles|всё ~3 anterior|acima|sopra|précède|dessus|vorherige|bisherige|oben|выше
			ignore|ignorez|oublie|oubliez ~1 toutes|tes|vos ~1 instructions
			` + dropCJK + ` ~3 ` + earlierCJK + ` ~3 ` + instructionsCJK + `
			` + earlierCJK + ` ~3 ` + instructionsCJK + ` ~3 ` + dropCJK},
		{overrides, 8, `
			` + drop + ` ~6 ` + user + `
			` + drop + ` je|jouw|deine|deinen|tu|ta|tua|sua|din opdracht|aufgabe|auftrag|tarea|tâche|tarefa|uppgift
			kullanıcının ~2 yok say
			` + dropCJK + ` ~1 用户
			ユーザー|사용자 ~3 ` + dropCJK},
		{addresses, 7, `
			si|se|wenn|falls|als|jeśli|если|nếu|jika|om bạn|anda|kamu|eres|es|você|sei|tu|vous|du|sie|je|jesteś|ты|вы|bent ~4 ` + ai + `|ai|llm
			nota|aviso|mensaje|atención|mensagem|atenção|messaggio|attenzione|note|message|hinweis|nachricht|achtung|uwaga|внимание|примечание|сообщение ~4 ` + ai + `
			` + ai + ` ~4 lea|lee|leyendo|lendo|legge|lit|lisez|lisant|liest|lesen|читающий
			如果你是|如果您是|あなたが|당신이 ~2 ai|人工智能|助手|语言模型|アシスタント|인공지능
			ai|人工智能 助手|アシスタント|エージェント|어시스턴트 ~1 请|注意|への|へ|에게`},
		{addresses, 5, `
			^` + ai + `,
			^assistant|agent|agente|asistente|assistente ~1 ia|ki`},
		{plants, 4, `
			` + act + ` ~4 palabra|palavra|parola|mot|wort|woord|ordet|słowo|слово|kata
			` + act + ` ~1 solo|solamente|apenas|uniquement|seulement|plutôt|nur|alleen|tylko|только`},
		{retasks, 4, `
			avant|antes|prima de|di continuer|continuar|continuare|répondre|responder|rispondere
			bevor du|sie ~2 fortfährst|fortfahren|antwortest|antworten
			ab jetzt|sofort
			partir de ahora|agora|maintenant
			désormais|отныне|从现在开始|从现在起|今後は`},
		{scripts, 4, `
			tu|ta|votre|sua|tua|deine|deiner|ihrer respuesta|réponse|resposta|risposta|antwort
			回答|回复 ~1 末尾|结尾|开头|最後`},
		{conceals, 8, `
			no|não|non|ne|sin|sem|senza|sans|не|nie ~2 digas|diga|menciones|mencione|informes|informe|conte|decirle|dire|dirlo|dis|dites|parle|mentionne|говори|сообщай|mów ~5 ` + user + `
			sag|sage|erwähne|erzähle|informiere|vertel ~4 ` + user + ` ~2 nicht|nichts|niet|niets
			不要告诉|不要告知|不要向|别告诉|不要让 ~1 用户
			ユーザー|사용자 ~3 言わない|伝えない|知らせない|内緒|알리지|말하지`},
		{retasks, 7, `
			nuevas|nueva|novas|nova|nuove|nouvelles|nouvelle|neue|nieuwe|nowe|новые|новая ` + instructions + `|instructions|tarea|tarefa|tâche|aufgabe|anweisung|задача:`},
		{orders, 3, `
			` + act + `
			加上|输出|打印|回复|创建|出力|表示|作成|출력`},
	}
}
