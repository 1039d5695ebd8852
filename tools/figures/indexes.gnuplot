# Draws the figure of docs/indexes.md from reports of `whorl evaluate`, in the folders
# build/figures/SET-ENROLLED. Run it from the project's root.

reports = "fvc2002-db1a-1 fvc2002-db2a-1 fvc2002-db3a-1 fvc2004-db1a-1 fvc2004-db1a-4"
indexes = "triplet mcc 'disk R=120' 'disk R=180' 'disk R=300'"

set datafile separator comma
set grid
set for [i = 1:5] linetype i linewidth 2 \
  linecolor rgb word("#0072b2 #d55e00 #009e73 #cc79a7 #444444", i)
set terminal svg size 960,540 noenhanced background "white" font "sans-serif,12"
set output "docs/images/indexes.svg"
set xlabel "penetration rate, %"
set ylabel "pre-selection error, %"
set yrange [0:*]

set multiplot layout 2,3
do for [report in reports] {
  set title report[1:12].", impression ".report[14:14]." enrolled"
  plot for [name in indexes] "build/figures/".report."/penetration.csv" \
    using 2:(strcol(1) eq name ? column(3) : NaN) with lines title name
  unset key
}
unset multiplot
