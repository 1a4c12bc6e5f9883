package discord

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/bot"
)

// Discord's limits, from "Message Resource" and "Component Reference".
const (
	maxContentChars     = 2000
	maxDescriptionChars = 4096
	maxEmbedChars       = 6000 // of all of a message's embeds
	maxEmbeds           = 10
	maxRows             = 5
	maxRowButtons       = 5
	maxLabelChars       = 80
	maxCustomIDChars    = 100
	maxInputChars       = 4000
	maxThreadNameChars  = 100
)

// A custom ID is a tag, a colon and an action. A button's tag is its position,
// since actions may repeat in a message and custom IDs may not.
const (
	tagSubmit = "submit" // a sheet's last button
	tagForm   = "form"
)

// Colours of embeds.
const (
	amber = 0xF0B232
	green = 0x23A55A
	red   = 0xDA373C
)

// Fits implements bot.Chat.
func (c *Chat) Fits(m bot.Message) bool {
	return len(m.Parts) <= maxEmbeds && render(m).fits()
}

// render lays out each part as an embed and a row of buttons. Discord shows
// all embeds first and all rows after them, so where a message has several
// parts, a number on both says which belong together.
func render(m bot.Message) payload {
	p := payload{Embeds: make([]embed, 0, len(m.Parts)), Components: []component{}}
	p.alert(m.Alert, m.Notify)
	numbered := len(m.Parts) > 1 && slices.ContainsFunc(m.Parts, func(part bot.Part) bool {
		return len(part.Buttons)+len(part.Menu) > 0
	})
	for i, part := range m.Parts {
		e := embed{Description: cmp.Or(markup(part.Blocks), gap), Colour: colour(part.Tone), Footer: footer{part.ID}}
		if numbered {
			e.Title = keycap(i + 1)
		}
		p.Embeds = append(p.Embeds, e)
		p.addButtons(buttonsOf(part), e.Title)
	}
	return p
}

// buttonsOf puts a part's menu behind a button, because a select would take a
// row of its own. A part with no ID cannot be asked for later, so it shows all.
func buttonsOf(part bot.Part) []bot.Button {
	rest := part.Menu
	if len(rest) > 0 && part.ID != "" {
		rest = []bot.Button{{Label: "More", Action: "menu:" + part.ID}}
	}
	return slices.Concat(part.Buttons, rest)
}

// alert fills in the content, which alone reaches a phone's lock screen and
// alone can mention people.
func (p *payload) alert(text string, notify []bot.Mention) {
	var md markdown
	md.plain(text)
	for _, who := range notify {
		list, prefix := &p.Mentions.Users, " <@"
		if who.Group {
			list, prefix = &p.Mentions.Roles, " <@&"
		}
		if isID(who.ID) && !slices.Contains(*list, who.ID) {
			*list = append(*list, who.ID)
			md.enclose(prefix, who.ID, ">")
		}
	}
	p.Content = strings.TrimSpace(md.String())
}

func (p *payload) addButtons(buttons []bot.Button, number string) {
	for chunk := range slices.Chunk(buttons, maxRowButtons) {
		cells := make([]component, len(chunk))
		for i, b := range chunk {
			cells[i] = button(strconv.Itoa(len(p.Components)*maxRowButtons+i), b)
			cells[i].Emoji.Name = number
		}
		p.Components = append(p.Components, row(cells...))
	}
}

func row(cells ...component) component {
	return component{Type: discordgo.ActionsRowComponent, Components: cells}
}

func button(tag string, b bot.Button) component {
	style := discordgo.SecondaryButton
	switch b.Tone {
	case bot.Good:
		style = discordgo.SuccessButton
	case bot.Bad:
		style = discordgo.DangerButton
	}
	return component{Type: discordgo.ButtonComponent, Style: uint(style), Label: b.Label, CustomID: tag + ":" + b.Action}
}

func colour(t bot.Tone) int {
	switch t {
	case bot.Waiting:
		return amber
	case bot.Good:
		return green
	case bot.Bad:
		return red
	}
	return 0
}

func keycap(n int) string {
	if n == 10 {
		return "🔟"
	}
	return strconv.Itoa(n) + "\ufe0f\u20e3"
}

func (p payload) fits() bool {
	if chars(p.Content) > maxContentChars || len(p.Embeds) > maxEmbeds || len(p.Components) > maxRows {
		return false
	}
	total := 0
	for _, e := range p.Embeds {
		n := chars(e.Description)
		if n > maxDescriptionChars {
			return false
		}
		total += n + chars(e.Title) + chars(e.Footer.Text)
	}
	for _, r := range p.Components {
		for _, b := range r.Components {
			if chars(b.Label) > maxLabelChars || chars(b.CustomID) > maxCustomIDChars {
				return false
			}
		}
	}
	return total <= maxEmbedChars
}

// renderSheet shows a sheet's text in its embed if there is room, and
// otherwise attaches it.
func renderSheet(s bot.Sheet) payload {
	p := payload{Embeds: []embed{{Title: s.Title}}, Components: []component{}}
	p.addButtons(s.Buttons, "")
	if s.Submit != nil {
		p.Components = append(p.Components, row(button(tagSubmit, *s.Submit)))
	}
	showing := func(last bot.Block) string { return markup(slices.Concat(s.Intro, []bot.Block{last})) }
	if len(s.Text) <= 3*maxDescriptionChars { // no character takes more bytes per unit
		if p.Embeds[0].Description = showing(bot.Block{Code: s.Text}); p.fits() {
			return p
		}
	}
	p.Embeds[0].Description = showing(bot.Block{Spans: []bot.Span{{Style: bot.Strong, Text: "The whole text is in the attached file."}}})
	p.Attachments = []attachment{{ID: "0", Filename: cmp.Or(s.File, "text.txt"), text: s.Text}}
	return p
}
