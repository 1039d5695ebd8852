# Draws the figures of docs/sweeps.md from two reports of `whorl evaluate sweeps`, in the folders
# build/figures/synthetic and build/figures/real. Run it from the project's root.

sets = "synthetic real"
direct = "default correlation2d correlation1d dft"

set datafile separator comma
set grid
set pointsize 0.5
set style data linespoints
set for [i = 1:5] linetype i linewidth 2 pointtype int(word("7 5 9 13 11", i)) \
  linecolor rgb word("#0072b2 #d55e00 #009e73 #cc79a7 #444444", i)
set terminal svg size 960,480 noenhanced background "white" font "sans-serif,12"

file(images, name) = "build/figures/".images."/".name.".csv"
error_of(curve) = strcol(1) eq curve ? column(3) : NaN

set output "docs/images/sweep-threshold.svg"
set multiplot layout 2,4
set xlabel "similarity threshold"
set ylabel "error, %"
set yrange [0:100]
set key top center samplen 1
do for [images in sets] {
  do for [matcher in direct] {
    set title matcher.", ".images
    set xtics autofreq rotate by 45 right
    plot for [curve in "FAR FRR"] file(images, "threshold-".matcher) \
      using 2:(error_of(curve)) with lines title curve
    unset key
  }
}
unset multiplot

set output "docs/images/sweep-speed.svg"
set multiplot layout 2,4
set xlabel "probe speed, cm/s"
set ylabel "EER, %"
set yrange [-2:50]
set xtics 5 norotate center
set key top right
do for [images in sets] {
  do for [matcher in direct] {
    set title matcher.", ".images
    plot for [speed in "5 10 25"] file(images, "speed-".matcher) \
      using 2:(error_of("reference ".speed." cm/s")) title speed." cm/s"
    unset key
  }
}
unset multiplot

set terminal svg size 960,320 noenhanced background "white" font "sans-serif,12"
set key outside right top Left reverse

set output "docs/images/sweep-two-stage.svg"
set yrange [-1:20]
set multiplot layout 1,2
do for [images in sets] {
  set title images
  plot for [matcher in "default correlation2d two-stage"] file(images, "speed-10") \
    using 2:(error_of(matcher)) title matcher
}
unset multiplot

set output "docs/images/sweep-rotation.svg"
set multiplot layout 1,2
set xlabel "added rotation, degrees"
set xtics 8
set yrange [-2:60]
do for [images in sets] {
  set title images
  plot for [matcher in direct] file(images, "rotation") using 2:(error_of(matcher)) title matcher
}
unset multiplot
