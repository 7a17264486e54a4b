# A form and a menu bar in Tk, which has no accessibility tree. It appends what it receives to events.jsonl.
proc report {json} {
  set file [open events.jsonl a]
  puts $file $json
  close $file
}
proc item {menu label path} { $menu add command -label $label -command [list report "\"$path$label\""] }
proc submenu {menu label} {
  $menu add cascade -label $label -menu [menu $menu.[string tolower $label] -tearoff 0]
}

. configure -menu [menu .bar]
foreach label {File Format} { submenu .bar $label }
foreach label {Open Quit} { item .bar.file $label File/ }
foreach label {Rows Columns} { submenu .bar.format $label }
foreach label {Height... Hide} { item .bar.format.rows $label Format/Rows/ }
foreach label {Width... Hide} { item .bar.format.columns $label Format/Columns/ }

pack [frame .form] [frame .words] -anchor w -padx 20 -pady 10
grid [label .form.a -text Name:] [entry .form.name -textvariable name] -pady 4 -sticky w
grid [label .form.b -text City:] [entry .form.city -textvariable city] -pady 4 -sticky w
grid x [checkbutton .form.gift -text "Gift wrap" -variable gift] -sticky w
grid x [checkbutton .form.news -text Newsletter -variable news] -sticky w
foreach size {Small Large} { grid x [radiobutton .form.size$size -text $size -variable chosen -value $size] -sticky w }
grid [button .form.save -text Save -command {report "\[\"$name\", \"$city\", $gift, $news, \"$chosen\"\]"}] \
  [button .form.locked -text Locked -state disabled] -pady 4
set news 1
set chosen Small
# These stand so close that they read as one line.
foreach word {Selection View} {
  pack [label .words.w$word -text $word -padx 1] -side left
  bind .words.w$word <1> [list report "\"$word\""]
}
