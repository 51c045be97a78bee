# Draws times.csv twice: as times.svg, and as text. A peer has the colour of gpclab's like method.
set datafile separator comma
set key autotitle columnhead top left reverse Left
set logscale xy
set xrange [220:4500]
set xtics (250, 500, 1000, 2000, 4000)
set xlabel "rows"
set ylabel "seconds"
set linetype 1 linecolor "#0072b2" pointtype 7
set linetype 2 linecolor "#d55e00" pointtype 5
set linetype 3 linecolor "#009e73" pointtype 9
set linetype 4 linecolor "#0072b2" pointtype 6 dashtype 2
set linetype 5 linecolor "#009e73" pointtype 8 dashtype 2
set terminal svg size 640, 420 background "white"
set output "times.svg"
plot for [k = 2:6] "times.csv" using 1:k with linespoints linewidth 2
set terminal dumb size 100, 32
unset output
replot
