// A sparse matrix times a panel, column by column.

inline void multiply_panel(const panel_product& job) {
    using row = register_row<float, panel_width / lanes<float>>;
    for (const sparse_column& column : job.columns) {
        const std::span entries(job.entries + column.begin, job.entries + column.end);
        row v = row::zeros();
        for (const column_entry each : entries)
            v.add(each.value, row::from(job.u[each.row].data()));
        if (job.transposed) v.write(job.transposed[column.position].data(), panel_width, false);
        if (!job.gram) continue;
        for (const column_entry each : entries) {
            float* out = job.gram[each.row].data();
            row sum = row::from(out);
            sum.add(each.value, v);
            sum.write(out, panel_width, false);
        }
    }
}
