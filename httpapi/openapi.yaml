openapi: 3.0.3
info:
  title: Numero
  version: '1'
  description: |
    Numero issues business document numbers, never the same one twice. Any node answers any call.

    To retry a reserve safely, send the same `Idempotency-Key` each time. Retry after a network error,
    and after a problem whose `retryable` is true.

    `Accept-Language` (`en`, `zh` or `ru`) selects the language of titles, details and warnings.

    A successful write that no archive confirmed within 2 s has the header `Numero-Warning: not_archived: DETAIL`.

    Counter values may pass 2^53, so they go out as strings. An unknown field is refused by name.
    Each operation names the least role that may call it: `read`, `reserve`, `manage` or `admin`,
    each of which includes those before it. A `hold` token may only preview and take holds.
servers:
  - url: /
security:
  - bearer: []
tags:
  - {name: Numbers, description: Drawing numbers and what becomes of them.}
  - {name: Sequences, description: Definitions and their counters.}
  - {name: Accounts, description: Who took each number.}
  - {name: Access, description: Tokens and tenants.}
  - {name: Cluster, description: Membership and backups.}
  - {name: Node, description: Health and metrics of the node that answers.}

paths:
  /v1/sequences/{key}/reserve:
    post:
      operationId: reserve
      tags: [Numbers]
      summary: Reserve numbers
      description: 'A batch is atomic and ascending. Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Draw'}}}
      responses:
        '200':
          description: 'The numbers, durable on a majority of nodes.'
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
            Numero-Forwarded: {$ref: '#/components/headers/Numero-Forwarded'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Reservation'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/reserve:
    post:
      operationId: reserveAll
      tags: [Numbers]
      summary: Draw from several sequences, all or nothing
      description: 'Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ItemsRequest'}}}
      responses:
        '200':
          description: 'A reservation for each item, in order.'
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
            Numero-Forwarded: {$ref: '#/components/headers/Numero-Forwarded'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/ItemsResponse'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/reserve/each:
    post:
      operationId: reserveEach
      tags: [Numbers]
      summary: Make several reserves that succeed or fail alone
      description: 'Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/CallsRequest'}}}
      responses:
        '200':
          description: 'A reservation or an error for each call, in order.'
          headers:
            Numero-Forwarded: {$ref: '#/components/headers/Numero-Forwarded'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/CallsResponse'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/preview:
    post:
      operationId: preview
      tags: [Numbers]
      summary: Show what a reserve would give
      description: 'Nothing is consumed or recorded. Role: read or hold.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Draw'}}}
      responses:
        '200':
          description: The numbers that a reserve would get now.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Preview'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/preview:
    post:
      operationId: previewDefinition
      tags: [Numbers]
      summary: Check and preview an unsaved definition
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: '#/components/schemas/PreviewRequest'
                - description: 'The fields of a Definition and of a Draw, side by side.'
                  type: object
                  required: [format]
                  properties: {format: {type: string}}
                  additionalProperties: true
      responses:
        '200':
          description: The numbers that a reserve would get now.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Preview'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/holds:
    post:
      operationId: hold
      tags: [Numbers]
      summary: Hold a number for an open form
      description: 'While a hold is live, the same holder, counter and variables get the same number. Role: reserve or hold.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/HoldRequest'}}}
      responses:
        '200':
          description: The held number.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Hold'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/holds/confirm:
    post:
      operationId: confirm
      tags: [Numbers]
      summary: Confirm a held number
      description: 'Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ConfirmRequest'}}}
      responses:
        '200':
          description: 'The number, now issued.'
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
            Numero-Forwarded: {$ref: '#/components/headers/Numero-Forwarded'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Reservation'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/claim:
    post:
      operationId: claim
      tags: [Numbers]
      summary: Claim a number that was typed by hand
      description: 'Its value must lie above its counter, which will step over it. Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ClaimRequest'}}}
      responses:
        '200':
          description: The claimed number.
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Marked'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/void:
    post:
      operationId: voidNumber
      tags: [Numbers]
      summary: Mark a number unused
      description: 'It is never issued again. Role: reserve.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/VoidRequest'}}}
      responses:
        '200':
          description: The voided number.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Marked'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences:
    get:
      operationId: listSequences
      tags: [Sequences]
      summary: List sequences by key
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - {name: q, in: query, schema: {type: string}, description: 'Words, each of which must be in the key, name, description, category, format or next number, or be a number that the sequence can print.'}
        - {name: category, in: query, schema: {type: string}}
        - {name: enabled, in: query, schema: {type: boolean}}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of sequences.
          content:
            application/json: {schema: {$ref: '#/components/schemas/SequencePage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/categories:
    get:
      operationId: listCategories
      tags: [Sequences]
      summary: List the categories in use
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of categories.
          content:
            application/json: {schema: {$ref: '#/components/schemas/CategoryPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}:
    get:
      operationId: getSequence
      tags: [Sequences]
      summary: Read a sequence
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      responses:
        '200':
          description: The sequence.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Sequence'}}
        default: {$ref: '#/components/responses/Problem'}
    put:
      operationId: putSequence
      tags: [Sequences]
      summary: Create or replace a definition
      description: 'A definition that could print a number twice is refused with an example. No edit lowers a counter. Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IfMatch'
        - {name: If-None-Match, in: header, schema: {type: string, enum: ['*']}, description: 'Create only: 412 if the sequence exists.'}
        - {name: dry_run, in: query, schema: {type: boolean}, description: Check the definition and save nothing.}
        - $ref: '#/components/parameters/Actor'
        - $ref: '#/components/parameters/Source'
        - {name: restart, in: query, schema: {type: boolean}, description: 'Starts new counters and lets any field change, if the format shares no text with one that has issued numbers.'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SequenceInput'}}}
      responses:
        '200':
          description: 'Replaced, or the same as before.'
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Sequence'}}
        '201':
          description: Created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Sequence'}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteSequence
      tags: [Sequences]
      summary: Delete a sequence
      description: 'Its counters stay, so that a sequence made again under the key continues. Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IfMatch'
        - {name: force, in: query, schema: {type: boolean}, description: Needed once the sequence has been used.}
        - $ref: '#/components/parameters/Actor'
        - $ref: '#/components/parameters/Source'
      responses:
        '204':
          description: Deleted.
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/revisions:
    get:
      operationId: listRevisions
      tags: [Sequences]
      summary: List who changed the definition, newest first
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of revisions.
          content:
            application/json: {schema: {$ref: '#/components/schemas/RevisionPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/counters:
    get:
      operationId: listCounters
      tags: [Sequences]
      summary: List counters
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PeriodName'
        - $ref: '#/components/parameters/DateFrom'
        - $ref: '#/components/parameters/DateTo'
        - $ref: '#/components/parameters/Scope'
        - $ref: '#/components/parameters/Order'
        - $ref: '#/components/parameters/Search'
        - {name: sort, in: query, schema: {type: string, enum: [name]}, description: 'By scope, then by per values, then from the newest period.'}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of counters.
          content:
            application/json: {schema: {$ref: '#/components/schemas/CounterPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/advance:
    post:
      operationId: advance
      tags: [Sequences]
      summary: Continue after a value or a number
      description: 'Forward only: a lower value changes nothing. Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - {name: dry_run, in: query, schema: {type: boolean}, description: The same as in the body.}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/AdvanceRequest'}}}
      responses:
        '200':
          description: Where the counter stands.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Advance'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/import:
    post:
      operationId: importNumbers
      tags: [Sequences]
      summary: Record numbers that another system issued
      description: 'One bad row refuses the request; a dry run lists them all. Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ImportRequest'}}}
      responses:
        '200':
          description: 'What changed, or would.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/Import'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/close:
    post:
      operationId: closePeriods
      tags: [Sequences]
      summary: Close periods up to a date
      description: 'Closed dates are immutable, and their holds expire. An earlier date needs reopen. Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/CloseRequest'}}}
      responses:
        '200':
          description: What is now closed.
          content:
            application/json: {schema: {$ref: '#/components/schemas/CloseRequest'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/scopes:
    get:
      operationId: listScopes
      tags: [Sequences]
      summary: List scopes
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - {name: scope, in: query, schema: {type: string}, description: Only the scope with exactly this name.}
        - $ref: '#/components/parameters/Search'
        - {name: sort, in: query, schema: {type: string, enum: [name]}}
        - $ref: '#/components/parameters/Order'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of scopes.
          content:
            application/json: {schema: {$ref: '#/components/schemas/ScopePage'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: setScope
      tags: [Sequences]
      summary: Register, disable or enable a scope
      description: 'Role: manage.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScopeRequest'}}}
      responses:
        '200':
          description: The scope.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Scope'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/scopes/{scope}:
    delete:
      operationId: deleteScope
      tags: [Sequences]
      summary: Delete a scope
      description: 'Role: admin. Purges its counters, ledger records, references, holds and ranges. The scope can never be used again.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - {name: scope, in: path, required: true, schema: {type: string}}
        - $ref: '#/components/parameters/Tenant'
        - {name: actor, in: query, schema: {type: string}}
        - {name: source, in: query, schema: {type: string}}
      responses:
        '204': {description: The scope is purged.}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/ranges:
    get:
      operationId: listRanges
      tags: [Sequences]
      summary: List granted ranges
      description: 'Role: read. By scope, and then in the order added.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/Scope'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of ranges.
          content:
            application/json: {schema: {$ref: '#/components/schemas/RangePage'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addRange
      tags: [Sequences]
      summary: Add a granted range
      description: 'Role: manage. The sequence needs ranges: true.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RangeRequest'}}}
      responses:
        '200':
          description: The sequence had the same range already.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Range'}}
        '201':
          description: The new range.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Range'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/ledger:
    get:
      operationId: listLedger
      tags: [Accounts]
      summary: List who took what
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/From'
        - $ref: '#/components/parameters/To'
        - $ref: '#/components/parameters/PeriodName'
        - $ref: '#/components/parameters/DateFrom'
        - $ref: '#/components/parameters/DateTo'
        - $ref: '#/components/parameters/Scope'
        - {name: source, in: query, schema: {type: string}}
        - {name: caller, in: query, schema: {type: string}, description: The name of a token.}
        - {name: actor, in: query, schema: {type: string}}
        - {name: reference, in: query, schema: {type: string}}
        - {name: kind, in: query, schema: {$ref: '#/components/schemas/RecordKind'}}
        - $ref: '#/components/parameters/Order'
        - {name: expand, in: query, schema: {type: boolean}, description: Give a record for each number of a batch.}
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}, description: 'CSV streams every match, with no paging.'}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of records, or all of them as CSV.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/RecordPage'}}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/gaps:
    get:
      operationId: listGaps
      tags: [Accounts]
      summary: List values that no document bears
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PeriodName'
        - $ref: '#/components/parameters/DateFrom'
        - $ref: '#/components/parameters/DateTo'
        - $ref: '#/components/parameters/Scope'
        - $ref: '#/components/parameters/Order'
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}, description: 'CSV streams every gap, with no paging.'}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of gaps.
          content:
            application/json: {schema: {$ref: '#/components/schemas/GapPage'}}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/report:
    get:
      operationId: listReport
      tags: [Accounts]
      summary: Count each counter's values by status
      description: >-
        Role: read. A value counts under the status that it has now.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PeriodName'
        - $ref: '#/components/parameters/DateFrom'
        - $ref: '#/components/parameters/DateTo'
        - $ref: '#/components/parameters/Scope'
        - $ref: '#/components/parameters/Order'
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}, description: 'CSV streams every counter, with no paging.'}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of counters, or all of them as CSV.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/ReportPage'}}
            text/csv: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/ledger:
    get:
      operationId: readFeed
      tags: [Accounts]
      summary: Follow the tenant's records in commit order
      description: >-
        Role: read. It fails with cursor_expired if retention has deleted records after the cursor,
        and with cursor_diverged if the cursor is from a history that a restore lost.
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - {name: after, in: query, schema: {type: string}, description: 'A next_cursor, the id of a record, or end. By default the feed starts at the oldest record.'}
        - {name: wait, in: query, schema: {type: string}, description: 'How long to wait if no record is ready, such as 10s. At most a minute.'}
        - {name: sequence, in: query, schema: {type: string}, description: Only this sequence.}
        - {name: expand, in: query, schema: {type: boolean}, description: 'Give a record for each number of a batch. A page may then exceed page_size by one batch.'}
        - $ref: '#/components/parameters/PageSize'
      responses:
        '200':
          description: The next records.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Feed'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/checkpoints:
    get:
      operationId: listCheckpoints
      tags: [Accounts]
      summary: List the daily and closing checkpoints
      description: >-
        Role: read, bound to no scope.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - {name: period, in: query, schema: {type: string}, description: 'A period of the sequence''s counters, or all if they never reset.'}
        - $ref: '#/components/parameters/Order'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of checkpoints, by period and size.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/CheckpointPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/audit-export:
    get:
      operationId: getAuditExport
      tags: [Accounts]
      summary: Download a period's signed evidence
      description: >-
        Role: read, bound to no scope. `numero audit verify` checks the file.
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - {name: period, in: query, schema: {type: string}, description: 'A period of the sequence''s counters, or all if they never reset.'}
      responses:
        '200':
          description: 'A ZIP file of records.csv, report.csv, proofs.jsonl and checkpoint.'
          content:
            application/zip: {schema: {type: string, format: binary}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/audit-key:
    get:
      operationId: getAuditKey
      tags: [Accounts]
      summary: Give the key that verifies checkpoints
      description: >-
        Role: read.
      parameters:
        - $ref: '#/components/parameters/Tenant'
      responses:
        '200':
          description: The public key.
          content:
            application/json: {schema: {$ref: '#/components/schemas/PublicKey'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/audit-log:
    get:
      operationId: listAuditLog
      tags: [Accounts]
      summary: List administrative actions
      description: >-
        Role: admin, bound to no sequence or scope. A request that names a tenant, or whose token is bound to one, gets only
        that tenant's actions.
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - {name: action, in: query, schema: {type: string}, description: 'An action such as token.create, or a resource such as token.'}
        - $ref: '#/components/parameters/Order'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of actions, oldest first.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/AuditRecordPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/refusals:
    get:
      operationId: listRefusals
      tags: [Accounts]
      summary: List recently refused reserves, newest first
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of refusals.
          content:
            application/json: {schema: {$ref: '#/components/schemas/RefusalPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/activity:
    get:
      operationId: listActivity
      tags: [Accounts]
      summary: Count the numbers issued in each hour
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/From'
        - $ref: '#/components/parameters/To'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of hours, oldest first, without the idle ones.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/ActivityPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/explain:
    get:
      operationId: explain
      tags: [Accounts]
      summary: Say what became of a number
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/Number'
        - $ref: '#/components/parameters/Scope'
        - {name: date, in: query, schema: {type: string}, description: Selects the period of a number that does not print it. Today by default.}
      responses:
        '200':
          description: Its status and records.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Explanation'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/explain:
    get:
      operationId: findNumber
      tags: [Accounts]
      summary: Look a number up in every sequence
      description: 'Role: read.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/Number'
        - $ref: '#/components/parameters/Scope'
        - {name: date, in: query, schema: {type: string}, description: Selects the period of a number that does not print it. Today by default.}
        - {name: near, in: query, schema: {type: boolean}, description: 'Also match numbers that differ in letter case, white space, punctuation, character width or invisible characters. Each item has the number as it is printed.'}
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: One item for each sequence and scope that could print it.
          content:
            application/json: {schema: {$ref: '#/components/schemas/ExplanationPage'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sequences/{key}/erase:
    post:
      operationId: erase
      tags: [Accounts]
      summary: Remove callers' text from the ledger and counters
      description: 'Role: admin.'
      parameters:
        - $ref: '#/components/parameters/Key'
        - $ref: '#/components/parameters/Tenant'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/EraseRequest'}}}
      responses:
        '200':
          description: How much was changed.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Erasure'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/whoami:
    get:
      operationId: whoami
      tags: [Access]
      summary: Describe the calling token
      description: 'Role: any.'
      responses:
        '200':
          description: 'The token, without its secret.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/Token'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/tokens:
    get:
      operationId: listTokens
      tags: [Access]
      summary: List tokens
      description: 'Role: admin.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/Search'
        - {name: sort, in: query, schema: {type: string, enum: [name, created, expires]}}
        - $ref: '#/components/parameters/Order'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: 'A page of the tokens that are no wider than the caller''s.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/TokenPage'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: createToken
      tags: [Access]
      summary: Create a token
      description: 'Role: admin.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TokenRequest'}}}
      responses:
        '201':
          description: 'The token with its secret, which is shown only now.'
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Token'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [Access]
      summary: Revoke a token on every node
      description: 'Role: admin.'
      parameters:
        - $ref: '#/components/parameters/Tenant'
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '204':
          description: Revoked.
        default: {$ref: '#/components/responses/Problem'}
  /v1/tenants:
    get:
      operationId: listTenants
      tags: [Access]
      summary: List tenants
      description: 'Role: admin.'
      parameters:
        - $ref: '#/components/parameters/Search'
        - $ref: '#/components/parameters/PageSize'
        - $ref: '#/components/parameters/PageToken'
      responses:
        '200':
          description: A page of tenants.
          content:
            application/json: {schema: {$ref: '#/components/schemas/TenantPage'}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: createTenant
      tags: [Access]
      summary: Create a tenant
      description: 'A name that is taken or was deleted gets 409. Role: admin, bound to no tenant or sequence.'
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/TenantRequest'}}}
      responses:
        '201':
          description: The tenant.
          headers:
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
          content:
            application/json: {schema: {$ref: '#/components/schemas/Tenant'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/tenants/{name}:
    get:
      operationId: getTenant
      tags: [Access]
      summary: Read a tenant
      description: 'Role: read.'
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The tenant.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Tenant'}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteTenant
      tags: [Access]
      summary: Purge a tenant
      description: 'Its name cannot be used again. Role: admin.'
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '204':
          description: Deleted.
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster:
    get:
      operationId: getCluster
      tags: [Cluster]
      summary: Describe the cluster
      description: 'Role: read.'
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/init:
    post:
      operationId: initCluster
      tags: [Cluster]
      summary: Start a new cluster on an empty node
      description: 'Role: admin, bound to no tenant or sequence.'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/InitRequest'}}}
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/join:
    post:
      operationId: joinCluster
      tags: [Cluster]
      summary: Join an empty node and a member
      description: 'Send it to either, naming the other. Role: admin, bound to no tenant or sequence.'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JoinRequest'}}}
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/leave:
    post:
      operationId: leaveCluster
      tags: [Cluster]
      summary: Remove a member
      description: 'Role: admin, bound to no tenant or sequence.'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/MemberRequest'}}}
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/transfer:
    post:
      operationId: transferLeadership
      tags: [Cluster]
      summary: Hand leadership to another member
      description: 'Role: admin, bound to no tenant or sequence.'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/MemberRequest'}}}
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/verify:
    post:
      operationId: verifyCluster
      tags: [Cluster]
      summary: Compare every member's state at one log index
      description: 'Role: admin, bound to no tenant or sequence.'
      responses:
        '200':
          description: The hashes.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Verification'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/seal:
    post:
      operationId: sealCluster
      tags: [Cluster]
      summary: Stop issuing, before a final backup
      description: 'Role: admin, bound to no tenant or sequence.'
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/unseal:
    post:
      operationId: unsealCluster
      tags: [Cluster]
      summary: Move every counter on and resume issuing
      description: 'Role: admin, bound to no tenant or sequence.'
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/UnsealRequest'}}}
      responses:
        '200':
          description: 'What was done, or would be.'
          content:
            application/json: {schema: {$ref: '#/components/schemas/Unseal'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster/lift-floor:
    post:
      operationId: liftFloor
      tags: [Cluster]
      summary: Let new counters begin at their start again
      description: 'A sequence with scopes or per keeps its floor unless it is named. Role: admin, bound to no tenant or sequence.'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/LiftFloorRequest'}}}
      responses:
        '200':
          description: The cluster.
          content:
            application/json: {schema: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/snapshot:
    get:
      operationId: getSnapshot
      tags: [Cluster]
      summary: Download a backup
      description: 'Role: admin, bound to no tenant or sequence.'
      responses:
        '200':
          description: The backup.
          content:
            application/octet-stream: {schema: {type: string, format: binary}}
        default: {$ref: '#/components/responses/Problem'}
  /livez:
    get:
      operationId: livez
      tags: [Node]
      summary: Say whether the process is up
      security: []
      responses:
        '200':
          description: It is.
          headers:
            Numero-Request-Timeout-Ms:
              schema: {type: integer}
              description: How long the node waits for a leader before it fails a request. A client's timeout should be longer.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /readyz:
    get:
      operationId: readyz
      tags: [Node]
      summary: Say whether the node has a leader and has caught up
      security: []
      responses:
        '200':
          description: It has.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: metrics
      tags: [Node]
      summary: Give Prometheus metrics
      description: 'Role: read, bound to no tenant or sequence.'
      responses:
        '200':
          description: The metrics.
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /openapi.yaml:
    get:
      operationId: openapi
      tags: [Node]
      summary: Give this document
      security: []
      responses:
        '200':
          description: 'The document, as YAML.'
        default: {$ref: '#/components/responses/Problem'}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: A node that runs with --no-auth needs none.}

  parameters:
    Key: {name: key, in: path, required: true, schema: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$'}}
    Tenant: {x-go-name: NumeroTenant, name: Numero-Tenant, in: header, schema: {type: string}, description: 'Defaults to the token''s tenant, or to default.'}
    IdempotencyKey: {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}, description: 'For 24 hours, a repeat with this key gets the first answer. Quotes around the key are optional.'}
    IfMatch: {name: If-Match, in: header, schema: {type: string}, description: 'A strong ETag: 412 if the sequence has changed since.'}
    PageSize: {name: page_size, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: '100 by default.'}
    PageToken: {name: page_token, in: query, schema: {type: string}, description: The next_page_token of the page before.}
    Search: {name: q, in: query, schema: {type: string, maxLength: 1024}, description: 'Words that an item must all contain, in any letter case. The matches are sorted, by name unless sort is given.'}
    Order: {name: order, in: query, schema: {type: string, enum: [asc, desc]}, description: 'asc by default.'}
    Scope: {x-go-name: ScopeFilter, name: scope, in: query, schema: {type: string}}
    Number: {name: number, in: query, required: true, schema: {type: string}}
    Actor: {name: actor, in: query, schema: {type: string}, description: 'The end user, for the record.'}
    Source: {name: source, in: query, schema: {type: string}, description: 'The calling system, for the record.'}
    From: {name: from, in: query, schema: {type: string}, description: 'An RFC 3339 instant, or a date in the sequence''s zone. Inclusive.'}
    PeriodName: {name: period, in: query, schema: {type: string}, description: 'Only documents dated in this period, such as 2026, FY2026, 2026-Q4, 2026-12, 2026-W52 or 2026-12-31.'}
    DateFrom: {name: date_from, in: query, schema: {type: string}, description: Only documents dated on or after this day.}
    DateTo: {name: date_to, in: query, schema: {type: string}, description: Only documents dated on or before this day.}
    To: {name: to, in: query, schema: {type: string}, description: 'Like from, and inclusive too.'}

  headers:
    ETag: {schema: {type: string}, description: 'The revision, in quotes.'}
    Idempotent-Replayed: {schema: {type: string, enum: ['true']}, description: An earlier call already got this answer.}
    Numero-Forwarded: {schema: {type: string, enum: ['true']}, description: The node that answered is not the leader.}

  responses:
    Problem:
      description: An RFC 9457 error.
      headers:
        Retry-After: {schema: {type: integer}, description: Seconds to wait before a retry.}
        X-Request-Id: {schema: {type: string}}
        Content-Language: {schema: {type: string}, description: 'The language of title and detail: en, zh or ru.'}
      content:
        application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}

  schemas:
    Value:
      type: string
      pattern: '^[0-9]{1,19}$'
      example: '9007199254740993'
      description: A 64-bit counter value.
    ValueInput:
      description: 'A 64-bit counter value. Send one above 2^53 as a string.'
      oneOf: [{type: string, pattern: '^[0-9]{1,19}$'}, {type: integer, format: int64, minimum: 0}]
    Duration:
      description: 'A span such as 90s, 30m, 12h or 90d, or a number of seconds.'
      oneOf: [{type: string}, {type: integer, minimum: 1}]
    Vars:
      description: 'Values of the variables that the format prints, each of at most 255 bytes.'
      type: object
      maxProperties: 16
      additionalProperties: {type: string}
    Reset:
      type: string
      enum: [never, hourly, daily, weekly, monthly, quarterly, yearly, fiscal_yearly]
      description: How long one counter lasts.
    Role:
      type: string
      enum: [hold, read, reserve, manage, admin]
    Status:
      type: string
      enum: [issued, held, expired, voided, claimed, imported, skipped, unissued, unknown]
      description: What became of a number.
    RecordKind:
      type: string
      enum: [issued, held, confirmed, expired, voided, claimed, imported, skipped, closed, reopened, scope, erased]
    Code:
      description: The stable name of a kind of error.
      type: string
      enum:
        - invalid_request
        - unauthenticated
        - forbidden
        - not_found
        - method_not_allowed
        - timed_out
        - disabled
        - exhausted
        - conflict
        - period_closed
        - cursor_expired
        - cursor_diverged
        - out_of_order
        - precondition_failed
        - too_large
        - invalid_definition
        - unsafe_definition
        - key_reused
        - overloaded
        - rate_limited
        - internal
        - no_leader
        - sealed
        - outcome_unknown
    Problem:
      type: object
      additionalProperties: false
      required: [title, status, code, detail, retryable]
      properties:
        title: {type: string}
        status: {type: integer}
        code: {$ref: '#/components/schemas/Code'}
        detail: {type: string, description: 'The cause, and how to fix the request.'}
        retryable: {type: boolean, description: Whether the same call may succeed soon.}
        request_id: {type: string}
        field: {type: string, description: The part of the request that is at fault.}
        item: {type: integer, description: The index of the item or row that is at fault.}
        numbers: {type: array, items: {type: string}, description: What the first use of a reused key got.}
        collision: {$ref: '#/components/schemas/Collision'}
    Collision:
      description: 'A text that an unsafe definition could print twice, and the two requests that print it.'
      type: object
      additionalProperties: false
      required: [text, first, second]
      properties:
        text: {type: string}
        first: {type: string}
        second: {type: string}
    Warning:
      type: object
      additionalProperties: false
      required: [code, detail]
      properties:
        code: {type: string}
        detail: {type: string}
    Draw:
      type: object
      additionalProperties: false
      properties:
        count: {type: integer, minimum: 1, maximum: 10000, description: '1 by default.'}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string, description: 'The document''s date: 2024-03-15, or an RFC 3339 instant. Now by default.'}
        reference: {type: string, description: 'The document''s own id. The same reference always gets the same numbers.'}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Reservation:
      type: object
      additionalProperties: false
      required: [numbers, first, last, period, warnings]
      properties:
        numbers: {type: array, items: {type: string}}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        period: {type: string, description: Empty for a counter that never resets.}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}}
        current_for_ms: {type: integer, format: int64, description: How long a new reserve would still print the same date.}
    Item:
      description: 'A Draw or, with holder and number, the confirm of a hold.'
      type: object
      additionalProperties: false
      required: [sequence]
      properties:
        sequence: {type: string}
        count: {type: integer, minimum: 1, maximum: 10000}
        scope: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string}
        reference: {type: string}
        actor: {type: string}
        source: {type: string}
        holder: {type: string}
        number: {type: string}
    ItemsRequest:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Item'}, minItems: 1, maxItems: 1000}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    ItemsResponse:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Reservation'}}
    Call:
      description: A Draw with its own key and result.
      type: object
      additionalProperties: false
      required: [sequence]
      properties:
        sequence: {type: string}
        idempotency_key: {type: string}
        count: {type: integer, minimum: 1, maximum: 10000}
        scope: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string}
        reference: {type: string}
        actor: {type: string}
        source: {type: string}
    CallsRequest:
      type: object
      additionalProperties: false
      required: [calls]
      properties:
        calls: {type: array, items: {$ref: '#/components/schemas/Call'}, minItems: 1, maxItems: 1000}
    CallResult:
      description: Either a reservation or an error.
      type: object
      additionalProperties: false
      properties:
        reservation: {$ref: '#/components/schemas/Reservation'}
        replayed: {type: boolean}
        error: {$ref: '#/components/schemas/Problem'}
    CallsResponse:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/CallResult'}}
    PreviewRequest:
      description: A Draw from an unsaved definition.
      type: object
      additionalProperties: false
      required: [definition]
      properties:
        restart: {type: boolean, description: Previews the definition as restart=true would save it.}
        definition: {$ref: '#/components/schemas/Definition'}
        sequence: {type: string, description: 'Check the definition as an edit of this sequence, and continue its counters.'}
        count: {type: integer, minimum: 1, maximum: 10000}
        scope: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string}
        reference: {type: string}
        actor: {type: string}
        source: {type: string}
    Preview:
      type: object
      additionalProperties: false
      required: [numbers, first, last, period, warnings, resolved_reset]
      properties:
        numbers: {type: array, items: {type: string}}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        period: {type: string, description: Empty for a counter that never resets.}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}}
        current_for_ms: {type: integer, format: int64, description: How long a new reserve would still print the same date.}
        resolved_reset: {$ref: '#/components/schemas/Reset'}
        next_period: {$ref: '#/components/schemas/NextPeriod'}
    NextPeriod:
      description: 'The first number of the period after a preview''s.'
      type: object
      additionalProperties: false
      required: [period, starts, number]
      properties:
        period: {type: string}
        starts: {type: string}
        number: {type: string}
    HoldRequest:
      description: A hold lasts 30 minutes unless ttl says otherwise.
      type: object
      additionalProperties: false
      required: [holder]
      properties:
        holder: {type: string, description: Names the open form.}
        ttl: {$ref: '#/components/schemas/Duration'}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string, description: 'The document''s date: 2024-03-15, or an RFC 3339 instant. Now by default.'}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Hold:
      type: object
      additionalProperties: false
      required: [number, expires_at]
      properties:
        number: {type: string}
        expires_at: {type: string, format: date-time}
    ConfirmRequest:
      type: object
      additionalProperties: false
      required: [holder, number]
      properties:
        holder: {type: string}
        number: {type: string}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        reference: {type: string, description: 'The document''s own id. The same reference always gets the same numbers.'}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    ClaimRequest:
      type: object
      additionalProperties: false
      required: [number]
      properties:
        number: {type: string}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        date: {type: string, description: Selects the period of a number that does not print it. Today by default.}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    VoidRequest:
      type: object
      additionalProperties: false
      required: [number]
      properties:
        number: {type: string}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        date: {type: string, description: Selects the period of a number that does not print it. Today by default.}
        reason: {type: string}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Marked:
      type: object
      additionalProperties: false
      required: [number, status, value, period, changed]
      properties:
        number: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        value: {$ref: '#/components/schemas/Value'}
        period: {type: string}
        changed: {type: boolean, description: 'False if the number was voided already, or the claim is a replay.'}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}, description: Set if the number of a replayed claim has since been voided.}
    Definition:
      description: An absent field takes its default.
      type: object
      additionalProperties: false
      required: [format]
      properties:
        format: {type: string, example: 'ORD-{yyyyMMdd}-{seq:6}', description: Literal text and tokens.}
        name: {type: string}
        description: {type: string}
        category: {type: string}
        reset: {type: string, enum: [auto, never, hourly, daily, weekly, monthly, quarterly, yearly, fiscal_yearly], description: 'auto, the default, takes the shortest period, down to a day, that the format prints.'}
        timezone: {type: string, description: An IANA name. UTC by default.}
        week_start: {type: string, enum: [monday, sunday]}
        fiscal_start_month: {type: integer, minimum: 1, maximum: 12}
        fiscal_start_day: {type: integer, minimum: 1, maximum: 31}
        day_start: {type: string, description: 'The local time at which the date changes, such as 04:00.'}
        ranges: {type: boolean, description: Issues only from granted ranges.}
        alphabet: {type: string, description: 'The characters of {seq:N:custom} or {random:N:custom}, from zero up.'}
        start: {$ref: '#/components/schemas/ValueInput'}
        step: {$ref: '#/components/schemas/ValueInput'}
        max: {$ref: '#/components/schemas/ValueInput'}
        overflow: {type: string, enum: [error, extend, wrap], description: What happens past max. wrap needs allow_repeats.}
        allow_repeats: {type: boolean, description: Lets a number be issued twice. Fixed at creation.}
        scoped: {type: boolean, description: 'Each call names a scope, which has its own counters.'}
        new_scopes: {type: string, enum: [allow, refuse]}
        exact_scopes: {type: boolean, description: Allows scopes that differ only in case or invisible characters.}
        vars: {type: object, additionalProperties: {$ref: '#/components/schemas/VarRule'}}
        per: {type: array, items: {type: string}, description: Printed variables that split the counter.}
        namespace: {type: string, description: Sequences of one namespace never print the same text.}
        max_length: {type: integer, description: In characters. 128 by default.}
        future_days: {type: integer, description: How far ahead a date may lie. 1 by default.}
        past_days: {type: integer, minimum: 0, description: How far back a date may lie. Unlimited by default.}
        chronological: {type: boolean, description: Refuses a date before the latest that the same counter has issued.}
        enabled: {type: boolean, description: True by default.}
        ledger: {type: boolean, description: True by default.}
        retention: {type: string, description: 'forever, the default, or days, such as 90d.'}
    VarRule:
      description: What a variable may hold.
      type: object
      additionalProperties: false
      properties:
        length: {type: integer}
        max_length: {type: integer}
        charset: {type: string, description: 'digits, upper, lower, letters, upper_alnum, alnum or any.'}
        values: {type: array, maxItems: 1000, items: {type: string}, description: The only values that are allowed.}
    Sequence:
      description: 'A Definition with its defaults filled in, and what the server knows of it.'
      type: object
      additionalProperties: false
      required: [key, format, revision, resolved_reset, created_at, updated_at, used, issued]
      properties:
        key: {type: string}
        format: {type: string}
        name: {type: string}
        description: {type: string}
        category: {type: string}
        reset: {type: string, enum: [auto, never, hourly, daily, weekly, monthly, quarterly, yearly, fiscal_yearly]}
        timezone: {type: string}
        week_start: {type: string, enum: [monday, sunday]}
        fiscal_start_month: {type: integer, minimum: 1, maximum: 12}
        fiscal_start_day: {type: integer, minimum: 1, maximum: 31}
        day_start: {type: string, description: 'The local time at which the date changes, such as 04:00.'}
        ranges: {type: boolean, description: Issues only from granted ranges.}
        alphabet: {type: string, description: 'The characters of {seq:N:custom} or {random:N:custom}, from zero up.'}
        start: {$ref: '#/components/schemas/Value'}
        step: {$ref: '#/components/schemas/Value'}
        max: {$ref: '#/components/schemas/Value'}
        overflow: {type: string, enum: [error, extend, wrap]}
        allow_repeats: {type: boolean}
        scoped: {type: boolean}
        new_scopes: {type: string, enum: [allow, refuse]}
        exact_scopes: {type: boolean}
        vars: {type: object, additionalProperties: {$ref: '#/components/schemas/VarRule'}}
        per: {type: array, items: {type: string}}
        namespace: {type: string}
        max_length: {type: integer}
        future_days: {type: integer}
        past_days: {type: integer}
        chronological: {type: boolean}
        enabled: {type: boolean}
        ledger: {type: boolean}
        retention: {type: string}
        revision: {type: integer}
        resolved_reset: {$ref: '#/components/schemas/Reset'}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        used: {type: boolean}
        issued: {$ref: '#/components/schemas/Value'}
        last_issued_at: {type: string, format: date-time}
        next: {type: string, description: 'Absent when it depends on a scope or a variable, or none is left.'}
        max_used: {type: number, minimum: 0, description: The share of the values from start to max that is used.}
        floor: {$ref: '#/components/schemas/Value'}
        closed_through: {type: string, description: The last date that was closed for all scopes.}
        restarts: {type: integer, description: The number of edits with restart.}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}, description: 'Effects of a PUT: counter_above_max, floor_exhausts, floor_skips or reset_continues. Only its response has them.'}
    SequenceInput:
      description: 'A Definition. The fields from key on are ignored, so that a Sequence can be sent back.'
      type: object
      additionalProperties: false
      required: [format]
      properties:
        format: {type: string, example: 'ORD-{yyyyMMdd}-{seq:6}', description: Literal text and tokens.}
        name: {type: string}
        description: {type: string}
        category: {type: string}
        reset: {type: string, enum: [auto, never, hourly, daily, weekly, monthly, quarterly, yearly, fiscal_yearly], description: 'auto, the default, takes the shortest period, down to a day, that the format prints.'}
        timezone: {type: string, description: An IANA name. UTC by default.}
        week_start: {type: string, enum: [monday, sunday]}
        fiscal_start_month: {type: integer, minimum: 1, maximum: 12}
        fiscal_start_day: {type: integer, minimum: 1, maximum: 31}
        day_start: {type: string, description: 'The local time at which the date changes, such as 04:00.'}
        ranges: {type: boolean, description: Issues only from granted ranges.}
        alphabet: {type: string, description: 'The characters of {seq:N:custom} or {random:N:custom}, from zero up.'}
        start: {$ref: '#/components/schemas/ValueInput'}
        step: {$ref: '#/components/schemas/ValueInput'}
        max: {$ref: '#/components/schemas/ValueInput'}
        overflow: {type: string, enum: [error, extend, wrap], description: What happens past max. wrap needs allow_repeats.}
        allow_repeats: {type: boolean, description: Lets a number be issued twice. Fixed at creation.}
        scoped: {type: boolean, description: 'Each call names a scope, which has its own counters.'}
        new_scopes: {type: string, enum: [allow, refuse]}
        vars: {type: object, additionalProperties: {$ref: '#/components/schemas/VarRule'}}
        per: {type: array, items: {type: string}, description: Printed variables that split the counter.}
        namespace: {type: string, description: Sequences of one namespace never print the same text.}
        max_length: {type: integer, description: In characters. 128 by default.}
        future_days: {type: integer, description: How far ahead a date may lie. 1 by default.}
        enabled: {type: boolean, description: True by default.}
        ledger: {type: boolean, description: True by default.}
        retention: {type: string, description: 'forever, the default, or days, such as 90d.'}
        actor: {type: string, description: 'The end user, for the record.'}
        source: {type: string, description: 'The calling system, for the record.'}
        key: {type: string}
        revision: {type: integer}
        resolved_reset: {type: string}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        used: {type: boolean}
        issued: {$ref: '#/components/schemas/Value'}
        last_issued_at: {type: string, format: date-time}
        next: {type: string, description: 'Absent when it depends on a scope or a variable, or none is left.'}
        max_used: {type: number, minimum: 0, description: The share of the values from start to max that is used.}
        floor: {$ref: '#/components/schemas/Value'}
        restarts: {type: integer}
        closed_through: {type: string}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}}
    Revision:
      type: object
      additionalProperties: false
      required: [revision, time, caller, definition]
      properties:
        revision: {type: integer}
        time: {type: string, format: date-time}
        caller: {type: string}
        deleted: {type: boolean}
        definition: {$ref: '#/components/schemas/Definition'}
        actor: {type: string}
        source: {type: string}
    Counter:
      description: last is absent while the counter holds only claims.
      type: object
      additionalProperties: false
      required: [period, reset, issued]
      properties:
        range: {$ref: '#/components/schemas/RangeBounds'}
        restarts: {type: integer, description: The sequence's restarts before this counter was made.}
        scope: {type: string}
        per: {$ref: '#/components/schemas/Vars'}
        period: {type: string}
        reset: {$ref: '#/components/schemas/Reset'}
        last: {$ref: '#/components/schemas/Value'}
        issued: {$ref: '#/components/schemas/Value'}
        period_start: {type: string, description: The first date of the period.}
        first_date: {type: string}
        last_date: {type: string}
        max_used: {type: number, minimum: 0, description: The share of the values from start to max that is used.}
        erased: {type: boolean}
    AdvanceRequest:
      description: 'Either last, with what picks the counter, or a number.'
      type: object
      additionalProperties: false
      properties:
        last: {$ref: '#/components/schemas/ValueInput'}
        number: {type: string}
        scope: {type: string, description: 'Needed by a scoped sequence, and refused by any other.'}
        vars: {$ref: '#/components/schemas/Vars'}
        date: {type: string, description: 'The document''s date: 2024-03-15, or an RFC 3339 instant. Now by default.'}
        dry_run: {type: boolean}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Advance:
      type: object
      additionalProperties: false
      required: [changed, last, period]
      properties:
        changed: {type: boolean}
        previous: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        period: {type: string}
    ImportRow:
      description: 'A number that another system issued, or the last value of one of its counters.'
      type: object
      additionalProperties: false
      properties:
        number: {type: string}
        last: {$ref: '#/components/schemas/ValueInput'}
        scope: {type: string}
        date: {type: string}
        reference: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
    ImportRequest:
      type: object
      additionalProperties: false
      required: [rows]
      properties:
        rows: {type: array, items: {$ref: '#/components/schemas/ImportRow'}, maxItems: 10000}
        dry_run: {type: boolean}
        keep_unmatched: {type: boolean, description: Records a number that does not match the format as a foreign number.}
        counts: {type: boolean, description: 'Each last is a count of issued numbers, and stands for start + (last - 1) * step.'}
        exact_scopes: {type: boolean, description: 'Allows new scopes that look like existing ones, or like each other.'}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Import:
      description: Only a dry run gives counters, row_counters, row_values and problems.
      type: object
      additionalProperties: false
      required: [imported, known]
      properties:
        imported: {type: integer}
        foreign: {type: integer, description: Imported rows that became foreign numbers.}
        other_width_rows: {type: array, items: {type: integer}, description: Rows whose values have other padding than the format prints.}
        known: {type: integer, description: Rows that were on record already.}
        ignored_references: {type: array, items: {type: integer}, description: 'The rows whose reference does not lead to their number, which was on record without it. Not in a dry run.'}
        counters: {type: array, items: {$ref: '#/components/schemas/ImportCounter'}}
        row_counters: {type: array, items: {type: integer}, description: 'Each row''s index in counters; -1 for a bad row, and -2 for a foreign number.'}
        row_values: {type: array, items: {$ref: '#/components/schemas/Value'}}
        problems: {type: array, items: {$ref: '#/components/schemas/ImportProblem'}}
    ImportCounter:
      type: object
      additionalProperties: false
      required: [id, period]
      properties:
        range: {$ref: '#/components/schemas/RangeBounds'}
        id: {type: string}
        scope: {type: string}
        per: {$ref: '#/components/schemas/Vars'}
        period: {type: string}
        last: {$ref: '#/components/schemas/Value'}
        claims: {type: boolean, description: The numbers become claims and the counter stays.}
    ImportProblem:
      type: object
      additionalProperties: false
      required: [row, code, detail]
      properties:
        row: {type: integer}
        code: {$ref: '#/components/schemas/Code'}
        detail: {type: string}
    CloseRequest:
      type: object
      additionalProperties: false
      required: [through]
      properties:
        through: {type: string, description: A date.}
        scope: {type: string, description: 'Without it, every scope is closed.'}
        reopen: {type: boolean, description: 'Allows opening the closed dates after through. In the response, whether any were opened.'}
        keep_later: {type: boolean, description: 'Closes all scopes even if some are closed through a later date, and leaves those as they are.'}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    Scope:
      type: object
      additionalProperties: false
      required: [scope, enabled]
      properties:
        scope: {type: string}
        enabled: {type: boolean}
        closed_through: {type: string}
        erased: {type: boolean}
    RangeRequest:
      type: object
      additionalProperties: false
      required: [first, last]
      properties:
        scope: {type: string}
        label: {type: string, description: 'What {range} prints.'}
        first: {$ref: '#/components/schemas/ValueInput'}
        last: {$ref: '#/components/schemas/ValueInput'}
        valid_from: {type: string, description: 'The first document date, such as 2026-01-01.'}
        valid_through: {type: string, description: The last document date.}
        actor: {type: string}
        source: {type: string}
    Range:
      type: object
      additionalProperties: false
      required: [first, last, status, remaining]
      properties:
        scope: {type: string}
        label: {type: string}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        valid_from: {type: string}
        valid_through: {type: string}
        status: {type: string, enum: [active, pending, expired, exhausted], description: For a document dated today.}
        next: {$ref: '#/components/schemas/Value'}
        remaining: {$ref: '#/components/schemas/Value'}
        warnings: {type: array, items: {$ref: '#/components/schemas/Warning'}}
    RangeBounds:
      description: The granted range that a counter belongs to.
      type: object
      additionalProperties: false
      required: [first, last]
      properties:
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
    ScopeRequest:
      type: object
      additionalProperties: false
      required: [scope]
      properties:
        scope: {type: string}
        enabled: {type: boolean, description: True by default.}
        distinct: {type: boolean, description: Registers a scope that looks like an existing one.}
        actor: {type: string, description: 'The end user, for the ledger.'}
        source: {type: string, description: 'The calling system, for the ledger.'}
    LedgerRecord:
      type: object
      additionalProperties: false
      required: [id, time, kind, count, revision]
      properties:
        id: {type: string, description: 'It never changes, and ids sort in commit order. The numbers of a batch share one.'}
        sequence: {type: string, description: Set in the feed.}
        time: {type: string, format: date-time}
        kind: {$ref: '#/components/schemas/RecordKind'}
        number: {type: string, description: 'The first of the record''s numbers.'}
        last_number: {type: string}
        count: {type: integer, format: int64}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        period: {type: string}
        date: {type: string}
        scope: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
        reference: {type: string}
        holder: {type: string}
        reason: {type: string, description: 'A void''s reason, a skip''s cause, or what an event changed.'}
        caller: {type: string, description: The name of the token.}
        caller_id: {type: string, description: The id of the token.}
        revision: {type: integer}
        erased: {type: boolean}
        actor: {type: string}
        source: {type: string}
    Gap:
      type: object
      additionalProperties: false
      required: [period, first, last, cause, time]
      properties:
        scope: {type: string}
        per: {$ref: '#/components/schemas/Vars'}
        period: {type: string}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        cause: {type: string, enum: [held, expired, voided, advance, import, start, reset, restore]}
        time: {type: string, format: date-time}
        number: {type: string, description: Set for a gap of one number whose record is kept.}
        reason: {type: string}
        caller: {type: string}
    Explanation:
      type: object
      additionalProperties: false
      required: [sequence, number, status, detail, records]
      properties:
        sequence: {type: string}
        number: {type: string}
        scope: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        detail: {type: string}
        value: {$ref: '#/components/schemas/Value'}
        period: {type: string}
        records: {type: array, items: {$ref: '#/components/schemas/LedgerRecord'}, description: Oldest first.}
    Refusal:
      type: object
      additionalProperties: false
      required: [time, code, detail, caller]
      properties:
        time: {type: string, format: date-time}
        code: {$ref: '#/components/schemas/Code'}
        detail: {type: string}
        scope: {type: string}
        reference: {type: string}
        caller: {type: string}
        caller_id: {type: string}
        actor: {type: string}
        source: {type: string}
    ReportItem:
      type: object
      additionalProperties: false
      required: [period, counts]
      properties:
        scope: {type: string}
        per: {$ref: '#/components/schemas/Vars'}
        period: {type: string}
        first: {$ref: '#/components/schemas/Value'}
        last: {$ref: '#/components/schemas/Value'}
        first_number: {type: string, description: The lowest number on record.}
        last_number: {type: string}
        counts: {$ref: '#/components/schemas/StatusCounts'}
        closed_through: {type: string}
        erased: {type: boolean}
    StatusCounts:
      type: object
      additionalProperties: false
      required: [issued, imported, claimed, held, expired, voided, skipped, unknown]
      properties:
        issued: {type: integer, format: int64}
        imported: {type: integer, format: int64}
        claimed: {type: integer, format: int64}
        held: {type: integer, format: int64}
        expired: {type: integer, format: int64}
        voided: {type: integer, format: int64}
        skipped: {type: integer, format: int64}
        unknown: {type: integer, format: int64}
    Feed:
      type: object
      additionalProperties: false
      required: [items, next_cursor, has_more]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/LedgerRecord'}}
        next_cursor: {type: string, description: 'The value of after that continues the feed. It is never empty.'}
        has_more: {type: boolean, description: More records may be ready at once.}
    Checkpoint:
      type: object
      additionalProperties: false
      required: [period, size, root, time, reason, signed]
      properties:
        period: {type: string}
        size: {type: integer, format: int64, description: The number of records that it covers.}
        root: {type: string, description: 'The root hash, in base64.'}
        time: {type: string, format: date-time}
        reason: {type: string, enum: [daily, close]}
        signed: {type: string, description: The checkpoint as a signed note.}
    PublicKey:
      type: object
      additionalProperties: false
      required: [public_key]
      properties:
        public_key: {type: string}
    AuditRecord:
      type: object
      additionalProperties: false
      required: [id, time, action, caller, target]
      properties:
        id: {type: string}
        time: {type: string, format: date-time}
        action: {type: string, example: token.create}
        caller: {type: string, description: 'The name of the token, or cluster if the cluster acted by itself.'}
        caller_id: {type: string}
        source: {type: string}
        tenant: {type: string, description: Absent for an action on the whole cluster.}
        target: {type: string, description: 'The sequence, token, tenant, member or cluster that was acted on.'}
        detail: {type: string, description: A list of name=value pairs.}
    Activity:
      type: object
      additionalProperties: false
      required: [hour, issued]
      properties:
        hour: {type: string, format: date-time}
        issued: {type: integer, format: int64}
    EraseRequest:
      description: 'A record matches when it has every one of scope, vars, reference and actor that is given.'
      type: object
      additionalProperties: false
      properties:
        scope: {type: string}
        vars: {$ref: '#/components/schemas/Vars'}
        reference: {type: string}
        actor: {type: string}
        source: {type: string}
    Erasure:
      type: object
      additionalProperties: false
      required: [records, counters]
      properties:
        records: {type: integer, format: int64}
        counters: {type: integer, format: int64}
    TokenRequest:
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        tenant: {type: string, description: Binds the token to one tenant.}
        sequence: {type: string, description: 'A pattern of keys, in which * stands for any text.'}
        scopes: {type: array, items: {type: string}, minItems: 1, maxItems: 100, description: 'The only scopes that the token may use. It then has no access to a sequence without scopes.'}
        rate: {type: integer, description: 'Numbers a second, at each node.'}
        ttl: {$ref: '#/components/schemas/Duration'}
    Token:
      type: object
      additionalProperties: false
      required: [id, name, role]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        tenant: {type: string, description: Binds the token to one tenant.}
        sequence: {type: string, description: 'A pattern of keys, in which * stands for any text.'}
        scopes: {type: array, items: {type: string}, minItems: 1, maxItems: 100, description: 'The only scopes that the token may use. It then has no access to a sequence without scopes.'}
        rate: {type: integer, description: 'Numbers a second, at each node.'}
        created_at: {type: string, format: date-time}
        created_by: {type: string}
        created_by_id: {type: string, description: The id of the token that created it.}
        expires_at: {type: string, format: date-time}
        token: {type: string, description: 'The secret, shown only when it is made.'}
        warnings:
          type: array
          description: Set only when the token is created, if it inherits its creator's expiry (`expiry_inherited`) or rate (`rate_inherited`).
          items: {$ref: '#/components/schemas/Warning'}
    TenantRequest:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}

    Tenant:
      type: object
      additionalProperties: false
      required: [name, created_at, sequences]
      properties:
        name: {type: string}
        created_at: {type: string, format: date-time}
        sequences: {type: integer}
    Cluster:
      type: object
      additionalProperties: false
      required: [id, node, leader, term, sealed, members]
      properties:
        id: {type: string, description: Empty on a node that is in no cluster yet.}
        history: {type: string, description: 'The id under which archives hold the cluster, if that is not id.'}
        node: {type: string, description: The node that answered.}
        leader: {type: string, description: 'A member''s name, or empty.'}
        term: {type: integer, format: int64}
        sealed: {type: boolean}
        seal: {$ref: '#/components/schemas/Seal'}
        floor: {$ref: '#/components/schemas/Value'}
        floor_sequences: {type: array, items: {type: string}, description: 'Up to 1,000 sequences that keep a floor, as tenant/key. Only lift-floor gives it.'}
        members: {type: array, items: {$ref: '#/components/schemas/Member'}}
        last_backup: {type: string, format: date-time, description: 'The newest full backup in a member''s archive, or that a member has served since it started.'}
    Member:
      type: object
      additionalProperties: false
      required: [name, id, role, reachable, healthy, lag, clock_skew_ms]
      properties:
        name: {type: string}
        id: {type: string}
        role: {type: string, enum: [leader, follower, learner]}
        reachable: {type: boolean, description: It responded to the node that served the request.}
        diverged: {type: boolean, description: It holds committed entries that the others lost in a rollback. Keep its data.}
        healthy: {type: boolean}
        url: {type: string}
        raft: {type: string}
        gossip: {type: string}
        version: {type: string}
        lag: {type: integer, format: int64, description: Log entries behind the leader.}
        clock_skew_ms: {type: integer, format: int64}
        archive_lag_ms: {type: integer, format: int64, description: 'The age of the oldest log entry that its archive lacks. Absent without an archive.'}
    Seal:
      description: Why a cluster refuses to issue.
      type: object
      additionalProperties: false
      required: [reason, as_of]
      properties:
        reason: {type: string, enum: [restore, recover, final, rollback, superseded]}
        as_of: {type: string, format: date-time, description: The time of the last write that the state holds.}
        member: {type: string, description: The member that holds the entries which a rollback lost. Keep its data.}
        archive: {type: string, description: 'The archive that holds them, or that the cluster was restored from.'}
        successor: {type: string, description: The id of the cluster that superseded this one.}
    InitRequest:
      type: object
      additionalProperties: false
      properties:
        if_needed: {type: boolean, description: Succeed if there is a cluster already.}
        force: {type: boolean, description: 'Start a cluster even if an archive holds another, or cannot be read.'}
    JoinRequest:
      type: object
      additionalProperties: false
      required: [gossip]
      properties:
        gossip: {type: string, description: 'The other node''s gossip address.'}
    MemberRequest:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, description: A transfer without it picks the follower that is furthest ahead.}
    Verification:
      type: object
      additionalProperties: false
      required: [index, equal, members]
      properties:
        index: {type: integer, format: int64}
        equal: {type: boolean}
        members: {type: array, items: {$ref: '#/components/schemas/MemberHash'}}
    MemberHash:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        diverged: {type: boolean, description: It holds committed entries that the others lost in a rollback. Keep its data.}
        name: {type: string}
        hash: {type: string}
        error: {type: string}
    LiftFloorRequest:
      type: object
      additionalProperties: false
      properties:
        sequences: {type: array, items: {type: string}, maxItems: 1000, description: 'Each is key or tenant/key.'}
    UnsealRequest:
      description: 'Unless it is a dry run, it needs skip and, except on a fork, old_cluster_stopped.'
      type: object
      additionalProperties: false
      properties:
        skip: {$ref: '#/components/schemas/ValueInput'}
        sequences: {type: object, additionalProperties: {$ref: '#/components/schemas/ValueInput'}, description: 'Other skips, by key or tenant/key.'}
        old_cluster_stopped: {type: boolean}
        source_stayed_sealed: {type: boolean, description: 'The source of a final backup has issued nothing since, so 0 is suggested.'}
        dry_run: {type: boolean}
    Unseal:
      description: 'suggested_skip is absent if no skip is known to be enough, and warnings then says why.'
      type: object
      additionalProperties: false
      required: [seal, skip, busiest_hour, sequences, counters, tokens, warnings]
      properties:
        seal: {$ref: '#/components/schemas/Seal'}
        skip: {$ref: '#/components/schemas/Value'}
        suggested_skip: {$ref: '#/components/schemas/Value'}
        estimate: {type: boolean, description: No archive backs suggested_skip.}
        fork: {type: boolean, description: The cluster does not replace its source.}
        busiest_hour: {type: integer, format: int64, description: The most numbers that one sequence has issued in an hour.}
        sequences: {type: integer, format: int64}
        counters: {type: integer, format: int64}
        tokens: {type: array, items: {$ref: '#/components/schemas/Token'}, description: 'These work again, even if they were revoked after the backup.'}
        warnings: {type: array, items: {type: string}}
    NextPageToken:
      type: string
      description: Absent on the last page. A filtered page may be short or empty and still have a next one.
    SequencePage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Sequence'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    CategoryPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {type: string}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    RevisionPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Revision'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    CounterPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Counter'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    ScopePage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Scope'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    RangePage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Range'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    RecordPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/LedgerRecord'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    GapPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Gap'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    ReportPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/ReportItem'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    CheckpointPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Checkpoint'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    AuditRecordPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/AuditRecord'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    RefusalPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Refusal'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    ActivityPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Activity'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    ExplanationPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Explanation'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    TokenPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Token'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
    TenantPage:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Tenant'}}
        next_page_token: {$ref: '#/components/schemas/NextPageToken'}
