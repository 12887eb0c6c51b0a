# Draws build/honesty.tsv.
set terminal svg size 760,330 font 'sans-serif,13' background 'white'
set output 'docs/honesty.svg'
set datafile separator tab
set datafile columnheaders
set multiplot
set border 1
set ytics scale 0
set xtics nomirror 0.25
set grid ytics linetype 1 linecolor rgb '#E8E8E8'
set yrange [5.5:-0.5]
set tmargin 2.5
set bmargin 4.5
do for [planted = 0:1] {
  set title planted ? 'A planted signal' : 'Pure noise'
  set lmargin at screen 0.21 + 0.41 * planted
  set rmargin at screen 0.57 + 0.41 * planted
  if (planted) { set ytics offset -200, 0 }
  set key at screen 0.5, screen 0.07 center vertical maxrows 1
  plot 'build/honesty.tsv' every 2::planted using 3:0:ytic(1) title planted ? '' : 'apparent' pointtype 6 linecolor rgb '#777777', \
    '' every 2::planted using 4:0 title planted ? '' : 'nested' pointtype 7 linecolor rgb '#0072B2', \
    '' every 2::planted using 5:0 title planted ? '' : 'true' pointtype 2 linewidth 2 linecolor rgb '#D55E00'
}
