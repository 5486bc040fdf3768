-- The application inserts an invoice without a number, and commits or rolls back as it likes.
CREATE TABLE invoices (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer       text NOT NULL,
    requested_date date NOT NULL DEFAULT current_date,
    invoice_date   date,
    number         text UNIQUE
);
CREATE INDEX invoices_unnumbered ON invoices (id) WHERE number IS NULL;
CREATE INDEX invoices_by_date ON invoices (invoice_date);

-- next_invoice returns the one invoice that has a date and no number. If there is
-- none, it gives the oldest invoice a date that is not before any earlier one.
CREATE FUNCTION next_invoice() RETURNS TABLE (invoice_id bigint, dated date) LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtext('next_invoice'));

    UPDATE invoices
    SET invoice_date = greatest(requested_date, (SELECT max(invoice_date) FROM invoices))
    WHERE id = (SELECT min(id) FROM invoices WHERE number IS NULL)
      AND NOT EXISTS (SELECT FROM invoices WHERE number IS NULL AND invoice_date IS NOT NULL);

    SELECT id, invoice_date FROM invoices WHERE number IS NULL AND invoice_date IS NOT NULL;
$$;
