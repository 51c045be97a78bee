# Draws times.csv twice: as times.svg, and as text.
set datafile separator comma
set key autotitle columnhead top left reverse Left
set logscale xy
set xrange [220:4500]
set xtics (250, 500, 1000, 2000, 4000)
set xlabel "rows"
set ylabel "seconds"
set terminal svg size 640, 420 background "white"
set output "times.svg"
plot for [k = 2:6] "times.csv" using 1:k with linespoints linewidth 2 dashtype (k > 4 ? 2 : 1) \
    linecolor rgb word("#0072b2 #d55e00 #009e73 #0072b2 #009e73", k - 1) pointtype k + 3
set terminal dumb size 100, 32
unset output
replot
