-- Links stored labels to the reviews that they correct. ARGV: key prefix, then the labels' ids.

for i = 2, #ARGV do link_correction(ARGV[1], ARGV[i]) end
